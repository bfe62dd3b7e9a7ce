#!/usr/bin/env bash
# The GitHub Action's one step. action.yml describes the variables.
set -euo pipefail

fail() {
    echo "::error::$1"
    exit 2
}

if [[ -z $VERSION ]]; then
    VERSION=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$(dirname "$0")/../Cargo.toml")
fi
case $RUNNER_ARCH in
X64) architecture=x86_64 ;;
ARM64) architecture=aarch64 ;;
*) fail "skillbake has no package for $RUNNER_ARCH; use a runner on x86-64 or arm64" ;;
esac
case $RUNNER_OS in
Linux) system=unknown-linux-gnu extension=tar.gz ;;
macOS) system=apple-darwin extension=tar.gz ;;
Windows) system=pc-windows-msvc extension=zip ;;
*) fail "skillbake has no package for $RUNNER_OS; use a runner with Linux, macOS or Windows" ;;
esac
name=skillbake-${VERSION#v}-$architecture-$system
archive=$name.$extension
source=${DOWNLOAD_URL:-$GITHUB_SERVER_URL/$REPOSITORY/releases/download/v${VERSION#v}}

folder=$RUNNER_TEMP/skillbake
mkdir -p "$folder"
(
    cd "$folder"
    for file in "$archive" "$archive.sha256"; do
        curl --fail --silent --show-error --location --retry 3 --output "$file" "${source%/}/$file" ||
            fail "cannot download $file; set \`version\` to a release that exists, or \`download-url\` to a mirror"
    done
    checker=(sha256sum)
    [[ $RUNNER_OS != macOS ]] || checker=(shasum --algorithm 256)
    "${checker[@]}" --check "$archive.sha256" || fail "$archive does not match its checksum; run the job again"
    if [[ $extension == zip ]]; then unzip -q -o "$archive"; else tar -xzf "$archive"; fi
)
echo "$folder/$name" >>"$GITHUB_PATH"

# The comparison comes first, since it is most wanted when the check fails.
if [[ $CHECK != false && -n ${DIFF_BASE:-} ]]; then
    git cat-file -e --end-of-options "$DIFF_BASE" 2>/dev/null || git fetch --quiet --depth 1 -- origin "$DIFF_BASE" || true
    "$folder/$name/skillbake" diff --format markdown -- "$DIFF_BASE" "$LIBRARY" >>"$GITHUB_STEP_SUMMARY" ||
        echo "::warning::the library could not be compared with the base commit; check out with \`fetch-depth: 0\`"
fi

if [[ $CHECK != false ]]; then
    # The flags are split at blanks, and nothing in them is expanded or run.
    set -f
    # shellcheck disable=SC2086
    "$folder/$name/skillbake" check --format github $ARGS -- "$LIBRARY"
fi
