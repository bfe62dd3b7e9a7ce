#!/usr/bin/env bash
# From the source to a working agent, and across an air gap. It uses what is committed.
# Usage: journey.sh LIBRARY SKILL
set -euo pipefail
library=$(realpath "$1")
skill=$2
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

echo "Install from a git URL and from the packages, then delete both"
# Unoptimised, since the compiler's speed is not what is tested here.
export CARGO_PROFILE_DEV_DEBUG=false
git clone --quiet "$root" clone
cargo install --quiet --debug --locked --git "file://$work/clone" skillbake --root from-git --target-dir "$work/target"
(cd clone && cargo package --quiet --no-verify --package skillbake --package skillbake-tables --target-dir "$work/packed")
for package in packed/package/*.crate; do tar -xzf "$package" -C packed; done
cargo install --quiet --debug --path packed/skillbake-[0-9]* --root from-package --target-dir "$work/target" \
    --config "patch.crates-io.skillbake-tables.path=\"$(echo "$work"/packed/skillbake-tables-*)\""
rm -rf clone packed target

echo "Build, inspect, register and call"
export SKILLBAKE_CACHE=${SKILLBAKE_CACHE:-$work/cache}
from-git/bin/skillbake build "$library" --profile standard --dist -o here/server
from-git/bin/skillbake inspect here/server | grep "  $skill "
mkdir home
HOME=$work/home here/server install cursor
node "$root/tests/e2e/call-from-config.mjs" home/.cursor/mcp.json "$skill" | grep '^# Executing'

echo "Build again in another folder, with an empty cargo home and no network"
from-git/bin/skillbake vendor carried/crates
cp -R "$library" carried/library
chmod -R u+w carried/library
cut_off=(env http_proxy=http://127.0.0.1:9 https_proxy=http://127.0.0.1:9)
if unshare --net true 2>/dev/null; then cut_off=(unshare --net); fi
(cd carried && CARGO_HOME=$work/empty SKILLBAKE_CACHE=$work/another/cache "${cut_off[@]}" \
    ../from-package/bin/skillbake build library --profile standard --dist --offline --vendor crates -o server) 2>&1 | tee said
grep -q '^ *Compiling skillbake-server' said
if grep '^warning' said; then exit 1; fi
for file in server server.sha256 server.cdx.json; do cmp "here/$file" "carried/$file"; done
(cd carried && sha256sum --check server.sha256)
python3 - carried/server.cdx.json <<'END'
import sys
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
text = open(sys.argv[1]).read()
fault = JsonStrictValidator(SchemaVersion.V1_6).validate_str(text)
assert fault is None and "pkg:cargo/rmcp@" in text and '"skill:' in text, fault
END
echo "The journey is complete"
