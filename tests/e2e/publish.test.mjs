// A published marketplace, installed and updated in three real clients by their own commands.
// Each claim is checked in what a scripted model received.

import { needsAgents } from "./agents/loopback.mjs";

import assert from "node:assert/strict";
import { execFile, execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { promisify } from "node:util";

import { agents } from "./agents/agents.mjs";
import { greeting, mooring, refusal, teams, writeTeamLibrary } from "./agents/library.mjs";
import { Workspace } from "./agents/workspace.mjs";
import { skipIf } from "./needs.mjs";
import { scratch } from "./setup.mjs";

const needsPowerShell = skipIf(spawnSync("pwsh", ["-Version"]).status !== 0 && "pwsh is not on PATH");
const [library, market] = [join(scratch, "library"), join(scratch, "market")];
const id = "deck@port";
const reason = "It names the wrong tide";

// `update` are the commands that bring a newer plugin.
const clients = {
  "claude-code": { usesGit: true, install: "install", server: "plugin_deck_port-deck", update: [["marketplace", "update", "port"], ["update", id]] },
  codex: { install: "add", server: "port-deck", update: [["add", id]] },
  copilot: { install: "install", server: "port-deck", update: [["update", id]] },
};

const skillbake = (...args) => execFileSync("skillbake", args, { stdio: "pipe", encoding: "utf8" });
const git = (...args) => execFileSync("git", ["-c", "core.compression=0", "-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd: market, stdio: "pipe" });
const holds = (received, text) => JSON.stringify(received).includes(text);

function publish() {
  skillbake("publish", library, "-o", market);
  git("init", "--quiet");
  git("add", "--all");
  git("commit", "--quiet", "--message", "Publish");
}

// A client would take the repository's path for a plain folder, so git serves it on loopback.
async function serveRepository() {
  const server = createServer((request, response) => {
    const { pathname, search } = new URL(request.url, "http://127.0.0.1");
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: market,
      GIT_HTTP_EXPORT_ALL: "1",
      PATH_INFO: pathname.replace("/market.git", ""),
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    };
    const backend = execFile("git", ["-c", "pack.compression=0", "http-backend"], { env, encoding: "buffer", maxBuffer: Infinity }, (error, output) => {
      const end = output.indexOf("\r\n\r\n");
      const [, type = "text/plain"] = output.subarray(0, end).toString().match(/Content-Type: (.*)/) ?? [];
      response.writeHead(error ? 500 : 200, { "content-type": type }).end(output.subarray(end + 4));
    });
    request.pipe(backend.stdin);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

function plugin(workspace, ...args) {
  const { command, env } = workspace.agent.launch({ url: "http://127.0.0.1:9", cache: workspace.cache });
  return promisify(execFile)(command[0], ["plugin", ...args], { cwd: workspace.project, env: { ...workspace.env, ...env } });
}

// By each skill's name, the call that its suggestion states.
function suggestedCalls(agent, value) {
  if (typeof value !== "string") return Object.assign({}, ...Object.values(value ?? {}).map((inner) => suggestedCalls(agent, inner)));
  const calls = {};
  for (const [, skill, name, input, file] of value.matchAll(/^- ([\w-]+): .* It loads by (?:the tool (\S+) with (\{.*\})|reading (".*"))/gm)) {
    calls[skill] = file ? agent.shell(`cat ${file}`) : (agent.call?.(name, JSON.parse(input)) ?? { name, input: JSON.parse(input) });
  }
  return calls;
}

describe("a published marketplace", needsAgents, () => {
  const runs = agents.filter(({ client }) => clients[client]).map((agent) => ({ agent, ...clients[agent.client] }));
  let repository;
  after(() => repository?.close());

  before(async () => {
    skillbake("lock", writeTeamLibrary(library));
    publish();
    repository = await serveRepository();
    const address = `http://127.0.0.1:${repository.address().port}/market.git`;
    const converse = (run, script) => run.workspace.converse([...run.agent.prompt(teams.prompt), ...allow(run)], script);
    const allow = (run) => (run.agent.client === "claude-code" ? ["--allowedTools", `mcp__${run.server}`] : []);

    await Promise.all(runs.map(async (run) => {
      const { agent } = run;
      run.workspace = new Workspace(agent, scratch);
      await plugin(run.workspace, "marketplace", "add", run.usesGit ? address : market);
      await plugin(run.workspace, run.install, id);
      run.first = await converse(run, function* (request) {
        run.calls = suggestedCalls(agent, request);
        yield* Object.values(run.calls);
        run.foreign = yield agent.tool(run.server, "skill_load", { name: teams.foreign });
        yield agent.shell("touch allowed.txt");
        run.denial = yield agent.shell("touch forbidden.txt");
      });
    }));

    skillbake("withdraw", greeting.name, library, "--reason", reason);
    publish();
    await Promise.all(runs.map(async (run) => {
      for (const args of run.update) await plugin(run.workspace, ...args);
      run.second = await converse(run, [run.agent.tool(run.server, "skill_load", { name: greeting.name })].values());
    }));
  });

  for (const run of runs) {
    describe(run.agent.client, () => {
      test("following the suggestion loads a native skill and a served one", () => {
        assert.deepEqual(Object.keys(run.calls).sort(), [greeting.name, mooring.name]);
        assert.ok(!holds(run.calls[greeting.name], "skill_load") && holds(run.calls[mooring.name], "skill_load"));
        for (const { body } of [greeting, mooring]) {
          assert.ok(!holds(run.first.requests[0], body));
          assert.ok(holds(run.first.requests.at(-1), body), `${body}\n${run.first.results.join("\n")}`);
        }
      });

      test("the client lists a native skill, but none for the user alone or for another team", () => {
        const [request] = run.first.requests;
        assert.ok(holds(request, teams.unsuggested));
        assert.ok(!holds(request, teams.userOnly) && !holds(request, teams.foreign));
        assert.match(run.foreign, /there is no skill/i);
      });

      test("the policy denies a forbidden command", () => {
        assert.ok(run.denial.includes(refusal), run.denial);
        assert.deepEqual(["allowed.txt", "forbidden.txt"].map((file) => existsSync(join(run.workspace.project, file))), [true, false]);
      });

      test("after the client's own update, a withdrawn skill is gone", () => {
        assert.ok(!holds(run.second.requests[0], greeting.name));
        assert.ok(run.second.results[0].includes(reason), run.second.results[0]);
        assert.ok(!holds(run.second.requests, greeting.body));
      });
    });
  }

  test("another team's skill is nowhere in the plugin", () => {
    const holders = execFileSync("grep", ["-rl", teams.foreign, "plugins"], { cwd: market, encoding: "utf8" });
    assert.deepEqual([...new Set(holders.match(/^plugins\/\w+/gm))], ["plugins/office"]);
  });

  test("Claude Code finds it valid, with no warning", async () => {
    const { stdout } = await plugin(runs[0].workspace, "validate", market);
    assert.match(stdout, /Validation passed\s*$/);
  });

  test("the hooks run in PowerShell too, and in both shells block without their program", needsPowerShell, () => {
    const root = join(scratch, "it's a $plugin");
    cpSync(join(market, "plugins/deck"), root, { recursive: true });
    // Wine runs the real one.
    rmSync(join(root, "server/launch.cmd"));
    symlinkSync("launch", join(root, "server/launch.cmd"));
    const handler = (file, event) => JSON.parse(readFileSync(join(root, file), "utf8")).hooks[event][0].hooks[0];
    const run = (shell, line, event) => spawnSync(shell, ["-c", line], { input: JSON.stringify(event), env: { ...process.env, CLAUDE_PLUGIN_ROOT: root }, encoding: "utf8" });
    const call = { cwd: scratch, tool_name: "Bash", tool_input: { command: "touch forbidden.txt" } };
    assert.ok(run("pwsh", handler("hooks/hooks.json", "PreToolUse").command, call).stdout.includes(refusal));
    assert.ok(run("pwsh", handler("hooks/hooks.json", "UserPromptSubmit").command, mooring).stdout.includes(mooring.name));

    execFileSync("find", [join(root, "server"), "-name", "linux-*", "-delete"]);
    const copilot = handler("com.github.copilot/hooks/hooks.json", "PreToolUse");
    for (const [shell, line] of [["sh", copilot.command], ["pwsh", copilot.powershell]]) {
      const { status, stdout } = run(shell, line, call);
      assert.deepEqual([status, JSON.parse(stdout).permissionDecision], [2, "deny"]);
    }
  });
});
