"""Runs the compiler, and talks to its servers."""

import json
import subprocess


def run(*args, **options):
    return subprocess.run(args, capture_output=True, text=True, check=False, **options)


def check(library, profile, form="json"):
    return json.loads(run("skillbake", "check", library, "--profile", profile, "--format", form).stdout)


def rules(report, level):
    return sorted(found["rule"] for found in report["diagnostics"] if found["level"] == level)


def build(library, folder, *flags):
    ran = run("skillbake", "build", library, "-o", folder / "server", *flags)
    assert ran.returncode == 0, ran.stderr
    return str(folder / "server")


def converse(server, requests, prefix=()):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "e2e", "version": "1"}}
    numbered = enumerate([("initialize", hello), *requests])
    lines = [json.dumps({"jsonrpc": "2.0", "id": n, "method": m, "params": p}) for n, (m, p) in numbered]
    replies = run(*prefix, server, input="\n".join(lines)).stdout.split("\n")[1:-1]
    assert len(replies) == len(requests)
    return [json.loads(reply)["result"] for reply in replies]


def call(name, /, **arguments):
    return "tools/call", {"name": name, "arguments": arguments}
