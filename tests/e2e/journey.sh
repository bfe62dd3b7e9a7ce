#!/usr/bin/env bash
# From the source to a working agent, and across an air gap. It uses what is committed.
# The air gap is left to a run with SKILLBAKE_RELEASE set.
# Usage: journey.sh LIBRARY SKILL
set -euo pipefail
library=$(realpath "$1")
skill=$2
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

echo "Install from a git URL and from the packages, then delete both"
git clone --quiet "$root" clone
# As `packaging/build --quick` compiles it, so that the crates that it depends on are shared.
quick=(--quiet --profile quick --target-dir "$root/target")
shared=$(cd clone/crates && echo *)
packages=(--package skillbake)
for name in $shared; do packages+=(--package "skillbake-$name"); done
# Cargo takes what is there for a git checkout's, however old. Only a quick package has renewed it.
if [[ -n ${SKILLBAKE_RELEASE:-} ]]; then (cd "$root" && cargo clean "${quick[@]}" "${packages[@]}"); fi
cargo install "${quick[@]}" --locked --git "file://$work/clone" skillbake --root from-git
(cd clone && cargo package --quiet --no-verify "${packages[@]}" --target-dir "$work/packed")
for package in packed/package/*.crate; do tar -xzf "$package" -C packed; done
{
    sed -n '/^\[profile.dev\]/,$p' clone/Cargo.toml
    echo '[patch.crates-io]'
    for name in $shared; do echo "skillbake-$name.path = \"$(echo "$work/packed/skillbake-$name"-[0-9]*)\""; done
} >packed.toml
# `cargo install` would refuse the patched lock file, or else take other versions than it pins.
cargo build "${quick[@]}" --config packed.toml --manifest-path packed/skillbake-[0-9]*/Cargo.toml
install -D "$root/target/quick/skillbake" from-package/bin/skillbake
rm -rf clone packed

echo "Build, inspect, register and call"
export SKILLBAKE_CACHE=${SKILLBAKE_CACHE:-$work/cache}
# A template is taken only by a skillbake that carries the same code as the one that made it.
templates=$(dirname "$(command -v skillbake)")/templates
from-git/bin/skillbake build "$library" --profile standard --dist --templates "$templates" -o here/server
from-package/bin/skillbake build "$library" --profile standard --dist --templates "$templates" -o there/server
cmp here/server there/server
from-git/bin/skillbake inspect here/server | grep "  $skill "
mkdir home
HOME=$work/home here/server install cursor
node "$root/tests/e2e/call-from-config.mjs" home/.cursor/mcp.json "$skill" | grep '^# Executing'
(cd here && sha256sum --check server.sha256)
python3 - here/server.cdx.json <<'END'
import sys
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
text = open(sys.argv[1]).read()
fault = JsonStrictValidator(SchemaVersion.V1_6).validate_str(text)
assert fault is None and "pkg:cargo/rmcp@" in text and '"skill:' in text, fault
END

[[ -n ${SKILLBAKE_RELEASE:-} ]] || exit 0
echo "Build again in another folder, with an empty cargo home and no network"
from-git/bin/skillbake vendor carried/crates
cp -R "$library" carried/library
chmod -R u+w carried/library
cut_off=(env http_proxy=http://127.0.0.1:9 https_proxy=http://127.0.0.1:9)
if unshare --net true 2>/dev/null; then
    cut_off=(unshare --net)
elif unshare --map-root-user --net true 2>/dev/null; then
    cut_off=(unshare --map-root-user --net)
elif [[ ${SKILLBAKE_NO_SKIPS-} == 1 ]]; then
    echo "unshare cannot cut off the network, and SKILLBAKE_NO_SKIPS is set" >&2
    exit 1
fi
(cd carried && CARGO_HOME=$work/empty SKILLBAKE_CACHE=$work/another/cache "${cut_off[@]}" \
    ../from-package/bin/skillbake build library --profile standard --dist --offline --vendor crates -o server) 2>&1 | tee said
grep -q '^ *Compiling skillbake-server' said
if grep '^warning' said; then exit 1; fi
for file in server server.sha256 server.cdx.json; do cmp "here/$file" "carried/$file"; done
echo "The journey is complete"
