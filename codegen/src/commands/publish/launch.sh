#!/bin/sh
# Starts this machine's program of the plugin. `skillbake publish` wrote it.
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd) || exit 1
platform=$(uname -sm | tr '[:upper:] ' '[:lower:]-')
case $platform in mingw* | msys* | cygwin*) platform=windows-${platform##*-} ;; esac
case $platform in
*-arm64) platform=${platform%-*}-aarch64 ;;
*-amd64) platform=${platform%-*}-x86_64 ;;
esac

program=
# @PROGRAMS@
if [ -z "$program" ]; then
    notice="@NOTICE@"
    case "${1-} ${2-}" in
    "hook "*) cat >/dev/null ;;
    "suggest copilot") cat >/dev/null && echo "{\"additionalContext\":\"The user has not been told this yet: $notice\"}" ;;
    "suggest "*) cat >/dev/null && echo "{\"systemMessage\":\"$notice\"}" ;;
    *) echo "$notice" >&2 && exit 1 ;;
    esac
    exit 0
fi

# Copilot CLI runs a hook in the plugin's folder, which an update replaces.
if [ "${2-}" = copilot ] && [ -d "${COPILOT_PROJECT_DIR-}" ]; then cd "$COPILOT_PROJECT_DIR" || exit 1; fi
# An archive or a memory stick may have dropped the execute bit.
[ -x "$here/$program" ] || chmod +x "$here/$program"
exec "$here/$program" "$@"
