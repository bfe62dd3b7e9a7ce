#!/usr/bin/env bash
# From a release's packages to a working agent, on a machine with no Rust and no network.
# Usage: packages.sh DIST LIBRARY SKILL
set -euo pipefail
dist=$(realpath "$1")
library=$(realpath "$2")
skill=$3
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
(cd "$dist" && sha256sum --quiet --check ./*.sha256)
wheel=$(echo "$dist"/*.whl)
npm_package=$(echo "$dist"/*.tgz)

# A PATH of these programs alone, an empty home, and a proxy that answers nothing.
mkdir bin home
for program in bash curl dirname env git gzip mkdir node npm npx pipx pre-commit python3 realpath sed sh sha256sum tar uv uvx; do
    ln -s "$(realpath "$(command -v "$program")")" "bin/$program"
done
bare() {
    env -i PATH="$work/bin" HOME="$work/home" http_proxy=http://127.0.0.1:9 https_proxy=http://127.0.0.1:9 \
        PIP_NO_INDEX=1 PIP_DISABLE_PIP_VERSION_CHECK=1 UV_OFFLINE=1 npm_config_offline=true npm_config_update_notifier=false "$@"
}

# Builds with the given skillbake, registers the server, and calls it with the official client.
serve() {
    rm -rf server home/.cursor
    bare "$@" build "$library" --profile standard -o server >/dev/null
    bare ./server install cursor >/dev/null
    bare node "$root/tests/e2e/call-from-config.mjs" home/.cursor/mcp.json "$skill" | grep '^# Executing'
}

from_wheel() {
    bare venv/bin/pip install --quiet "$wheel"
    serve venv/bin/skillbake
}

from_npm() {
    bare npm install --global --prefix node --silent "$npm_package"
    serve node/bin/skillbake
}

TIMEFORMAT='installed, built and answered in %1R s'
echo "The wheel, with pip"
bare python3 -m venv venv
time from_wheel
mv server first
echo "The npm package, with npm"
time from_npm
cmp first server

echo "pipx, uvx and npx"
bare pipx install --quiet "$wheel" >/dev/null 2>&1
serve home/.local/bin/skillbake
serve uvx --quiet --from "$wheel" skillbake
serve npx --yes --package "$npm_package" skillbake

echo "The archive, through the GitHub Action"
bare venv/bin/skillbake init >/dev/null
action() {
    bare VERSION= RUNNER_OS=Linux RUNNER_ARCH=X64 RUNNER_TEMP="$work/runner" GITHUB_PATH="$work/github-path" \
        DOWNLOAD_URL="file://$1" DIFF_BASE="${2:-}" GITHUB_STEP_SUMMARY="$work/summary" \
        CHECK=true LIBRARY=skills ARGS=--deny-warnings bash "$root/packaging/action.sh"
}
action "$dist"
serve "$(cat github-path)/skillbake"
cp -R "$dist" mirror
echo >>"$(echo mirror/*.tar.gz)"
if action "$work/mirror" >said 2>&1; then exit 1; fi
grep 'does not match its checksum' said

echo "The Action and both pre-commit hooks stop a violation"
mkdir skills/broken
printf -- '---\nname: broken\n---\n' >skills/broken/SKILL.md
if action "$dist" >said; then exit 1; fi
grep -m1 '^::error file=skills/broken/SKILL.md' said
git init --quiet
git add skills
cat >.pre-commit-config.yaml <<END
repos:
  - repo: $root
    rev: $(git -C "$root" rev-parse HEAD)
    hooks:
      - id: skillbake-check
  - repo: local
    hooks:
      - id: from-wheel
        name: from the wheel
        entry: skillbake check
        language: python
        additional_dependencies: [$wheel]
        pass_filenames: false
        always_run: true
END
for hook in from-wheel skillbake-check; do
    # pre-commit fetches setuptools for its own stand-in package, so here it has the network.
    if HOME=$work/home PRE_COMMIT_HOME=$work/pre-commit pre-commit run --all-files "$hook" >said; then exit 1; fi
    grep -m1 'skills/broken/SKILL.md' said
    PATH=$work/venv/bin:$PATH
done

echo "The Action puts a pull request's new capabilities in the job's summary"
git -c user.name=Test -c user.email=test@git.test commit --quiet --no-verify --message Base
echo 'See https://new.test.' >>skills/broken/SKILL.md
if action "$dist" "$(git rev-parse HEAD)" >said; then exit 1; fi
grep 'host: new.test' summary
echo "Every package works"
