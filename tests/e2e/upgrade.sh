#!/usr/bin/env bash
# The first release writes each of its stored formats, and the skillbake on the PATH opens them whole.
# Usage: upgrade.sh TARGET-DIR, where the release is compiled.
set -euo pipefail
release=e29c3d8
target=$(realpath -m "$1")
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'kill "${host:-}" 2>/dev/null || true; rm -rf "$work"' EXIT
cd "$work"
export SKILLBAKE_USER=ann

if ! git -C "$root" cat-file -e "$release^{commit}"; then
    echo "SKIPPED: this checkout has no commit $release; \`git fetch --unshallow\` brings it"
    exit
fi
mkdir -p "$target/source"
git -C "$root" archive "$release" | tar -x -C "$target/source"
(cd "$target/source" && CARGO_PROFILE_DEV_DEBUG=false cargo build --quiet --locked --bins \
    --package skillbake --package skillbake-server --features skillbake-server/http --target-dir "$target")
old=$target/debug/skillbake-server
planner=(--agent project-planner --state goals --audit audit)

echo "The release writes a lock file, a bundle, tokens, goals and an audit log"
cp -R "$target/source/skills" skills
"$target/debug/skillbake" lock
"$old" export -o bundle.tar.gz
whole=$("$old" token ci --tokens tokens)
scoped=$("$old" token guest --agent security-auditor --tokens tokens)
"$old" "${planner[@]}" call create_agent_goal '{"description": "Design the cache", "importance": 8}' >/dev/null
"$old" "${planner[@]}" call make_agent_decision '{"goalId": "goal-1"}' >/dev/null
"$old" "${planner[@]}" call update_agent_context '{"key": "language", "value": "Rust"}' >/dev/null
"$old" "${planner[@]}" call get_agent_state >state.json
head=$("$old" audit verify audit | sed -n 's/^head: \([0-9a-f]*\) .*/\1/p')

echo "The config and the lock file give the same library"
skillbake build --locked --deny-warnings --http -o new
[[ $(./new --version) == "$("$old" --version)" ]]
./new verify --lock skills/skillbake.lock

echo "The bundle holds the same files"
skillbake import bundle.tar.gz -o imported >imported.txt
grep "$("$old" --version | cut -d' ' -f3)" imported.txt
diff -r --exclude 'skillbake.*' --exclude GOVERNANCE.md --exclude .policy skills imported

echo "The goals are the same, and the audit chain goes on"
./new "${planner[@]}" call get_agent_state | diff state.json -
./new audit report audit --head "$head" | grep 'chain of 5 records is intact'
grep -q '| ann | 5 |' audit/reports/compliance-report.md

echo "Each token still reaches its scope"
./new serve --http 0 --tokens tokens 2>host.log &
host=$!
until grep -q listening host.log; do kill -0 "$host" && sleep 0.1; done
status() {
    curl --silent --noproxy '*' --output /dev/null --write-out '%{http_code}' --header "Authorization: Bearer $1" \
        "$(grep -o 'http://[0-9.:]*' host.log)/skills/css-styling/archive"
}
[[ "$(status "$whole") $(status "$scoped") $(status wrong)" == "200 404 401" ]]
echo "All that the release stored has opened whole"
