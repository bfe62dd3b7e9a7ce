"""Search on labelled queries, by words and with the real model."""

import csv
import json
import math
import re
import shutil
from pathlib import Path

import pytest
from running import build, call, converse, run

ROOT = Path(__file__).resolve().parents[2]
WITH_MODEL = '[search]\nmodel = "all-MiniLM-L6-v2"\n'


def serve(folder, skills, config):
    for name, description, body in skills:
        (folder / "skills" / name).mkdir(parents=True)
        text = f"---\nname: {name}\ndescription: {json.dumps(description, ensure_ascii=False)}\n---\n{body}\n"
        (folder / "skills" / name / "SKILL.md").write_text(text)
    # These skills come without the files that they name.
    rules = '[rules]\nno-secrets-in-code = "off"\nhidden-text = "off"\n'
    (folder / "skills/skillbake.toml").write_text(f'profile = "standard"\n{rules}{config}')
    return build(folder / "skills", folder)


def search(server, queries, prefix=()):
    results = converse(server, [call("skill_search", query=query) for query in queries], prefix)
    return [result["content"][0]["text"] for result in results]


def ndcg(replies, labels):
    hits = [re.findall(r"^- (\S+): ", reply, re.MULTILINE) for reply in replies]
    gains = [1 / math.log2(found.index(label) + 2) for found, label in zip(hits, labels, strict=True) if label in found]
    return sum(gains) / len(replies)


def refused(replies):
    return sum(reply.startswith("No close match") for reply in replies) / len(replies)


def slug(name):
    return re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")


def lines(file):
    return [json.loads(line) for line in file.read_text().split("\n") if line]


def nvidia_server(data, folder, config):
    return serve(
        folder, [(s["name"], s["description"], s["body"]) for s in lines(data / "nvidia/skills.jsonl")], config
    )


def needing_no_skill(data):
    return [row["query"] for row in lines(data / "unrelated.jsonl")] + (
        data / "follow-ups.txt"
    ).read_text().splitlines()


def measure(data, folder, config):
    tools = json.loads((data / "tools.json").read_text())
    toole = serve(folder / "toole", [(slug(tool), text, text) for tool, text in tools.items()], config)
    nvidia = nvidia_server(data, folder / "nvidia", config)
    with (data / "queries.csv").open() as file:
        everyday = list(csv.DictReader(file))
    own = lines(data / "nvidia/queries.jsonl")
    of_toole = search(toole, [row["query"] for row in everyday])
    of_nvidia = search(nvidia, [row["query"] for row in own])
    return {
        "toole": ndcg(of_toole, [slug(row["tool"]) for row in everyday]),
        "nvidia": ndcg(of_nvidia, [row["relevant"][0] for row in own]),
        "unrelated refused": refused(search(nvidia, needing_no_skill(data))),
        "own refused": refused(of_nvidia),
        "toole's own refused": refused(of_toole),
    }


def test_search_ranks_the_labelled_skill_high_and_refuses_unrelated_queries(corpus, tmp_path):
    words = measure(corpus.parent / "search", tmp_path / "words", "")
    model = measure(corpus.parent / "search", tmp_path / "model", WITH_MODEL)
    print("", *(f"{name}: {words[name]:.4f} by words, {model[name]:.4f} with the model" for name in words), sep="\n")
    assert words["toole"] >= 0.569 and words["nvidia"] >= 0.89
    assert model["toole"] >= 0.688 and model["nvidia"] >= 0.88
    for figures in [words, model]:
        assert figures["unrelated refused"] >= 0.85 and figures["own refused"] <= 0.05


def suggested(server, prompt):
    ran = run(server, "suggest", "opencode", input=json.dumps({"prompt": prompt}))
    assert ran.returncode == 0, ran.stderr
    return re.findall(r'"name": ?"([^"]+)"', ran.stdout)


def named_rightly(server, rows):
    return sum(bool(set(suggested(server, row["query"])) & set(row["relevant"])) for row in rows) / len(rows)


def test_the_prompt_hook_names_a_right_skill_or_says_nothing(corpus, tmp_path):
    data = corpus.parent / "search"
    nvidia, unrelated = nvidia_server(data, tmp_path / "nvidia", ""), needing_no_skill(data)
    libraries = [corpus / name for name in ["anthropic", "awesome-copilot", "openai", "superpowers", "wshobson"]]
    public = build(libraries[0], tmp_path, *libraries[1:], "--profile", "standard")
    starter = run("skillbake", "test", ROOT / "skills").stdout
    right, asked = re.search(r"hook: right on (\d+) of (\d+)", starter).groups()
    figures = {
        "nvidia": named_rightly(nvidia, lines(data / "nvidia/queries.jsonl")),
        "unrelated": sum(bool(suggested(nvidia, prompt)) for prompt in unrelated) / len(unrelated),
        "starter": int(right) / int(asked),
        # These tasks are model-written, and model-labelled.
        "long tasks": named_rightly(public, lines(ROOT / "tests/e2e/long-tasks.jsonl")),
    }
    print("", *(f"the hook, {name}: {share:.4f}" for name, share in figures.items()), sep="\n")
    assert figures["nvidia"] >= 0.85 and figures["unrelated"] <= 0.02
    assert figures["starter"] >= 0.7 and figures["long tasks"] >= 0.55


def test_the_model_finds_a_real_skill_in_other_words(corpus, tmp_path):
    library = shutil.copytree(corpus / "awesome-copilot", tmp_path / "skills", copy_function=shutil.copyfile)
    library.chmod(0o755)
    (library / "skillbake.toml").write_text(f'profile = "standard"\n{WITH_MODEL}')
    [reply] = search(build(library, tmp_path), ["leaked api key"])
    assert "secret-scanning" in re.findall(r"^- (\S+): ", reply, re.MULTILINE)[:2], reply


def test_a_real_librarys_topics_are_words_that_people_use(corpus, tmp_path):
    server = build(corpus / "awesome-copilot", tmp_path, "--profile", "standard")
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "e2e", "version": "1"}}
    requests = [{"id": 1, "method": "initialize", "params": hello}, {"id": 2, "method": "tools/list"}]
    reply = run(server, input="\n".join(json.dumps({"jsonrpc": "2.0", **request}) for request in requests))
    search_tool = json.loads(reply.stdout.splitlines()[-1])["result"]["tools"][0]
    topics = set(search_tool["description"].split("Topics: ")[-1].split(", "))
    assert {"security", "sql", "git", "terraform"} <= topics
    assert not {"side", "ext", "matic", "oo"} & topics


@pytest.mark.parametrize("flags", [[], ["--http"]])
def test_the_real_model_finds_by_meaning_and_opens_nothing(flags, tmp_path):
    library = shutil.copytree(ROOT / "skills", tmp_path / "skills")
    with (library / "skillbake.toml").open("a") as config:
        config.write(WITH_MODEL)
    server = build(library, tmp_path, *flags)
    assert "Apache-2.0" in re.search("^model: .*", run("skillbake", "inspect", server).stdout, re.MULTILINE)[0]
    assert run("skillbake", "test", library).returncode == 0

    queries = ["visitors should log on with their Google account", "my knee hurts when I run", "kubernetes"]
    found, unrelated, _ = search(server, queries, ["strace", "-f", "-o", tmp_path / "trace"])
    assert re.search(r"^- (\S+): ", found, re.MULTILINE)[1] == "authentication-authorization"
    assert unrelated.startswith("No close match")
    # While it loads, the inference library asks how many cores there are, and for threads.
    asked = re.findall(
        r"^\d+ +(?:open|creat|socket|connect|bind|clone|fork).*", (tmp_path / "trace").read_text(), re.MULTILINE
    )
    assert all("EPERM" in line and re.search('clone|"/proc/|"/sys/', line) for line in asked), asked
