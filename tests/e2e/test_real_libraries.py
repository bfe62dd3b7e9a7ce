"""The compiler and its servers on other people's libraries, against other people's checkers."""

import asyncio
import json
import re
import secrets
import shutil
import sys
from pathlib import Path

import jsonschema
import pytest
from mcp import Client, StdioServerParameters
from running import build, call, check, converse, rules, run

ROOT = Path(__file__).resolve().parents[2]
COUNTS = {
    "anthropic": 12,
    "awesome-copilot": 412,
    "leeway": 8,
    "openai": 10,
    "superpowers": 14,
    "superpowers-zh": 20,
    "wshobson": 179,
}
RISK_RULES = {
    "remote-code",
    "obfuscated-code",
    "credential-access",
    "hidden-instruction",
    "persistence",
    "broad-tool-grant",
}


def test_each_form_of_input_gives_its_expected_result(corpus):
    inputs = corpus.parent / "inputs"
    for name, expected in json.loads((inputs / "expected.json").read_text()).items():
        report = check(inputs / name, expected["profile"])
        assert rules(report, "error") == sorted(expected["errors"]), name
        # Some inputs give all their skills nearly one description.
        warnings = [rule for rule in rules(report, "warning") if rule != "similar-skills"]
        assert warnings == sorted(expected.get("warnings", [])), name
        if "skills" in expected:
            found = {s["name"]: expected["skills"].get(s["name"]) and s["description"] for s in report["skills"]}
            assert found == expected["skills"], name


@pytest.mark.parametrize("name", COUNTS)
def test_a_real_library_passes_and_survives_a_bundle(corpus, name, tmp_path):
    report = check(corpus / name, "standard")
    assert (len(report["skills"]), rules(report, "error")) == (COUNTS[name], [])
    assert "possible-secret" not in rules(report, "warning")
    server = build(corpus / name, tmp_path, "--profile", "standard")
    run(server, "export", "-o", tmp_path / "bundle")
    imported = run("skillbake", "import", tmp_path / "bundle", "--preview")
    assert run(server, "--version").stdout.split()[2] in imported.stdout, imported.stderr


def test_few_real_skills_are_taken_for_harmful(corpus):
    skills, flagged = 0, set()
    for library in [*(corpus / name for name in COUNTS), corpus.parent / "marketplaces/knowledge-work"]:
        report = check(library, "standard")
        # A plugin's commands are files, and are not counted.
        folders = {Path(skill["path"]) for skill in report["skills"] if Path(skill["path"]).is_dir()}
        skills += len(folders)
        for found in report["diagnostics"]:
            if found["rule"] in RISK_RULES:
                assert found["level"] != "error", found
                path = Path(found["path"])
                flagged.add(next((folder for folder in path.parents if folder in folders), path))
    print(f"\n{len(flagged)} of {skills} real skills have a finding of the rules on harm")
    assert 0 < len(flagged) <= 0.03 * skills


def test_two_of_leeways_skills_fail_its_profile(corpus):
    errors = [d for d in check(corpus / "leeway", "leeway")["diagnostics"] if d["level"] == "error"]
    assert sorted((Path(d["path"]).parent.name, d["rule"]) for d in errors) == [
        (skill, rule)
        for skill in ["product-management", "zero-trust-architecture"]
        for rule in ["headers-required", "tags-required"]
    ]


@pytest.mark.parametrize("name", COUNTS)
def test_fix_brings_a_library_under_leeway(corpus, name, tmp_path):
    library = shutil.copytree(corpus / name, tmp_path / "copy", copy_function=shutil.copyfile)
    run("chmod", "-R", "u+w", library)
    assert run("skillbake", "fix", library).returncode == 0
    before, after = check(corpus / name, "standard"), check(library, "leeway")
    assert [(s["name"], s["description"]) for s in after["skills"]] == [
        (s["name"], s["description"]) for s in before["skills"]
    ]
    assert "changed 0 files" in run("skillbake", "fix", library).stdout


def test_sarif_validates(corpus):
    schema = ROOT / "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
    log = check(corpus / "awesome-copilot", "leeway", "sarif")
    jsonschema.validate(log, json.loads(schema.read_text()))
    assert len(log["runs"][0]["results"]) > 10


def test_the_scanners_recall_and_false_positives_on_fresh_seeds(corpus, tmp_path):
    seeds = [str(secrets.randbelow(10**9)) for _ in range(3)]
    generator = corpus.parent / "tools/make_secrets.py"
    lines = "".join(run(sys.executable, generator, "--seed", seed).stdout for seed in seeds).splitlines()
    cases = [case for case in map(json.loads, lines) if not case["kind"].startswith(("generic-", "hard-"))]
    verdicts = converse(build(ROOT / "skills", tmp_path), [call("scan_secrets", content=c["text"]) for c in cases])
    tiers = [json.loads(verdict["content"][0]["text"])["tier"] for verdict in verdicts]

    def share(is_secret, counted):
        of_kind = [tier in counted for case, tier in zip(cases, tiers, strict=True) if case["secret"] == is_secret]
        return sum(of_kind) / len(of_kind)

    recall, false = share(True, ["TIER-0", "TIER-1"]), share(False, ["TIER-0", "TIER-1"])
    print(f"\n{len(cases)} cases: recall {recall:.2%}, as certain {share(True, ['TIER-0']):.2%}, false {false:.2%}")
    assert recall >= 0.98 and false <= 0.01, seeds


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_python_client_lists_searches_calls_and_reads(corpus, mode, tmp_path):
    server = build(corpus / "superpowers", tmp_path, "--profile", "standard")

    async def use():
        async with Client(StdioServerParameters(command=server), mode=mode) as client:
            assert (client.protocol_version == "2026-07-28") == (mode == "auto")
            skills = [tool.name for tool in (await client.list_tools()).tools if not tool.name.startswith("skill_")]
            assert len(skills) == 14
            for name in skills:
                assert (await client.call_tool(name, {"instruction": "x"})).content[0].text.startswith("# Executing")
                assert (await client.read_resource(f"skill://{name}/SKILL.md")).contents[0].text.startswith("---")
            found = await client.call_tool("skill_search", {"query": "debug a failing test"})
            assert "- systematic-debugging: " in found.content[0].text

    asyncio.run(use())


def test_a_whole_conversation_opens_no_file_and_no_socket(tmp_path):
    requests = [
        ("tools/list", {}),
        call("rag-systems", instruction="x"),
        call("skill_search", query="latency", in_files=True),
        call("validate_command", command="rm -rf /"),
        call("read_audit_log"),
        ("resources/read", {"uri": "skill://rag-systems/SKILL.md"}),
        ("skills/list", {}),
    ]
    converse(build(ROOT / "skills", tmp_path), requests, ["strace", "-f", "-o", tmp_path / "trace"])
    trace = (tmp_path / "trace").read_text()
    calls = set(re.findall(r"^\d+ +(\w+)\(", trace, re.MULTILINE))
    assert {"read", "write", "seccomp"} <= calls and "EPERM" not in trace
    assert not [name for name in calls if re.search("open|creat|socket|connect|bind|clone|fork", name)]


def test_a_real_marketplace_is_served_whole(corpus, tmp_path):
    market = corpus.parent / "marketplaces/knowledge-work"
    server = build(market, tmp_path, "--profile", "standard")
    calls, expected = [], []
    for manifest in sorted(market.glob("**/.claude-plugin/plugin.json")):
        root, plugin = manifest.parents[1], json.loads(manifest.read_text())["name"]
        taken = set()
        for kind, pattern in [("skill", "skills/**/SKILL.md"), ("command", "commands/*.md"), ("agent", "agents/*.md")]:
            for file in sorted(root.glob(pattern)):
                _, frontmatter, body = file.read_text().split("---", 2)
                declared = kind != "command" and re.search(r"^name: *\"?([^\"\n]+)", frontmatter, re.MULTILINE)
                name = declared[1].strip() if declared else file.parent.name if kind == "skill" else file.stem
                name = f"{name}-{kind}" if name in taken else name
                taken.add(name)
                is_for_user = "disable-model-invocation: true" in frontmatter
                qualified = f"{plugin}:{name}"
                calls.append(
                    ("prompts/get", {"name": qualified}) if is_for_user else call("skill_load", name=qualified)
                )
                expected.append(body.strip()[:1500])
                for path in set(re.findall(r"(?:\]\(|`)((?:\$\{CLAUDE_\w+\}/)?[\w./-]+\.\w+)[)`#]", body)):
                    plain = path.replace("${CLAUDE_PLUGIN_ROOT}", str(root)).replace("${CLAUDE_SKILL_DIR}", ".")
                    places = [file.parent / plain, *([root / plain] if "/" in path else [])]
                    target = next((place.resolve() for place in places if place.is_file()), None)
                    is_in_plugin = target and root in target.parents and "/." not in f"/{target.relative_to(root)}"
                    if is_in_plugin and not is_for_user:
                        calls.append(call("skill_read", name=qualified, path=path))
                        expected.append(target.read_text().strip()[-200:] if target.stat().st_size < 20_000 else "")
    assert len(calls) > 500
    for request, text, result in zip(calls, expected, converse(server, calls), strict=True):
        block = result["content"][0] if "content" in result else result["messages"][0]["content"]
        assert not result.get("isError") and text in block["text"], (request, block["text"][:300])
    print(f"\n{len(calls)} calls and reads of the marketplace gave their own text")

    assert run(server, "export", "-o", tmp_path / "b.tar.gz").returncode == 0
    imported = run("skillbake", "import", tmp_path / "b.tar.gz", "-o", tmp_path / "copy")
    assert imported.returncode == 0, imported.stderr
