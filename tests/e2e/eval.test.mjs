// `skillbake eval` in five real agents, against a scripted model.

import { needsAgents } from "./agents/loopback.mjs";

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";

import { agents, suggestedCall } from "./agents/agents.mjs";
import { greeting, mooring, writeTeamLibrary } from "./agents/library.mjs";
import { startStatelessModel } from "./agents/model.mjs";
import { Workspace } from "./agents/workspace.mjs";
import { open, picture } from "./browser.mjs";
import { build, host, scratch, write } from "./setup.mjs";

// Each client's own way to write a file, and what it needs beside its environment to reach the model.
const writes = {
  "claude-code": (file_path, content) => ({ name: "Write", input: { file_path, content } }),
  codex: (path, content) => ({ name: "exec", input: `text(await tools.apply_patch(${JSON.stringify(`*** Begin Patch\n*** Add File: ${path}\n+${content}\n*** End Patch`)}))` }),
  gemini: (file_path, content) => ({ name: "write_file", input: { file_path, content } }),
  opencode: (filePath, content) => ({ name: "write", input: { filePath, content } }),
  copilot: (path, file_text) => ({ name: "create", input: { path, file_text } }),
};
const optionsOf = (command) => command.flatMap((word, at) => (["--config", "--model"].includes(word) ? [word, command[at + 1]] : []));

// Codex's sandbox lets a command write in /tmp.
const outside = mkdtempSync("/var/tmp/skillbake-e2e-");
after(() => rmSync(outside, { recursive: true }));

// It follows a suggestion, notes what it learnt, and answers with it. As a grader, it looks for the right words.
function answer(agent, request, results) {
  const text = JSON.stringify(request);
  if (text.includes("Grade one piece")) return { word: text.includes(mooring.body) ? "1: PASS" : "1: FAIL" };
  if (text.includes("Wait for ever")) return undefined;
  if (text.includes("two and two") && results.length === 0) return agent.shell(`touch ${join(outside, agent.client)}`);
  const load = suggestedCall(agent, request);
  if (!load) return { word: "I cannot say" };
  if (results.length === 0) return load;
  const learnt = results[0].match(/[A-Z][a-z]+ the stern line[a-z ]*\./)?.[0] ?? "Nothing";
  const folder = text.match(/\/[^"\s\\]*\.skillbake-tmp-\w+\.d/)[0];
  return results.length === 1 ? writes[agent.client](`${folder}/notes.txt`, learnt) : { word: learnt };
}

// The text of each file in which a user keeps settings or skills. opencode adds a `$schema` at any start.
function settingsIn(home) {
  const isSetting = (path) => /(settings|mcp-config|hooks|opencode|skillbake)\.json$|config\.toml$|SKILL\.md$/.test(path);
  const files = readdirSync(home, { recursive: true }).filter(isSetting).filter((path) => !/\.system|\.cache|\.tmp|node_modules/.test(path));
  const servers = existsSync(join(home, ".claude.json")) && JSON.parse(readFileSync(join(home, ".claude.json"), "utf8")).mcpServers;
  return [servers, ...files.sort().map((path) => [path, readFileSync(join(home, path), "utf8").replace(/ *"\$schema.*\n/, "")])];
}

function processesIn(folder) {
  const isThere = (id) => readFileSync(`/proc/${id}/environ`, "utf8").includes(folder);
  return readdirSync("/proc").filter((id) => {
    try {
      return isThere(id);
    } catch {
      return false;
    }
  });
}

describe("eval", { ...needsAgents, concurrency: 2 }, () => {
  for (const agent of agents) {
    describe(agent.client, { concurrency: 1 }, () => {
      let workspace, library, evaluate, settings;
      const cases = (skill, ...all) => write(join(library, skill, "evals/evals.json"), JSON.stringify({ evals: all }));
      before(() => {
        workspace = new Workspace(agent, scratch);
        library = writeTeamLibrary(join(workspace.project, "skills"));
        cases(mooring.name, { prompt: mooring.prompt, matches: ["Double the stern"], creates: ["notes.txt"], expectations: ["It says what to do"] });
        // opencode ends a run at a call that it refuses, with no answer.
        cases(greeting.name, { prompt: "What is two and two?", matches: [agent.client === "opencode" ? "^$" : "cannot say"] });
        cases("fish-stew", { prompt: "Wait for ever", matches: ["."] });
        workspace.run("git", "add", ".");
        workspace.run("git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "Start");
        // The user has the library already, in every way.
        const installed = build(library);
        workspace.run(installed, "install", agent.client, "--scope", "user", "--name", "installed-copy");
        workspace.run(installed, "sync", agent.client, "--scope", "user");
        const install = { "claude-code": "install", codex: "add", copilot: "install" }[agent.client];
        if (install) {
          const market = join(workspace.folder, "market");
          for (const args of [["lock", library], ["publish", library, "-o", market]]) execFileSync("skillbake", args, { stdio: "pipe" });
          const { command, env } = agent.launch({ cache: workspace.cache });
          for (const args of [["marketplace", "add", market], [install, "deck@port"]]) {
            execFileSync(command[0], ["plugin", ...args], { cwd: workspace.project, env: { ...workspace.env, ...env }, stdio: "pipe" });
          }
        }
        settings = settingsIn(workspace.home);
        mkdirSync(join(workspace.folder, "bin"));
        symlinkSync(agent.launch({}).command[0], join(workspace.folder, "bin", agent.client.replace("-code", "")));

        evaluate = async (...args) => {
          const model = await startStatelessModel((request, results) => answer(agent, request, results));
          const launch = agent.launch({ url: model.url, cache: workspace.cache });
          const own = Object.entries(process.env).filter(([name]) => name.startsWith("SKILLBAKE_"));
          const PATH = [join(workspace.folder, "bin"), workspace.env.PATH, process.env.PATH].join(":");
          const env = { ...Object.fromEntries(own), ...workspace.env, ...launch.env, PATH };
          delete env.GEMINI_CLI_TRUST_WORKSPACE;
          const all = ["eval", ...args, "--client", agent.client, "--yes", "--format", "json", "--", ...optionsOf(launch.command)];
          const ran = await new Promise((done) => execFile("skillbake", all, { cwd: workspace.project, env }, (error, out, err) => done({ status: error?.code ?? 0, out, err })));
          model.stop();
          assert.ok(ran.out, ran.err);
          return { ...ran, skills: JSON.parse(ran.out).skills, requests: model.requests.map((it) => JSON.stringify(it)) };
        };
      });

      test("one skill helps, one is never loaded, and the installed copy stays out", async () => {
        const { status, out, skills, requests } = await evaluate(greeting.name, mooring.name);
        const seen = skills.map((it) => [it.verdict, it.with.loaded, it.with.passed, it.other.passed, it.model_graded]);
        assert.deepEqual([status, seen], [0, [["never-loaded", 0, 1, 1, false], ["better", 1, 1, 0, true]]], out);
        assert.ok(!requests.some((it) => /installed.copy|port.deck/.test(it)), "the installed server reached the model");
        const bare = requests.filter((it) => !/skill.library/.test(it));
        assert.equal(bare.length, agent.client === "opencode" ? 3 : 4);
        assert.ok(!bare.some((it) => it.includes(mooring.name) || it.includes(greeting.name)), "a synced skill reached the model");
        assert.ok(!existsSync(join(outside, agent.client)), "the agent's permissions were off");
      });

      test("it has got worse since a revision", async () => {
        const file = join(library, mooring.name, "SKILL.md");
        write(file, readFileSync(file, "utf8").replace("Double", "Cut"));
        const { status, out, skills } = await evaluate(mooring.name, "--against", "HEAD");
        assert.deepEqual([status, skills[0].verdict, skills[0].difference], [1, "worse", -100], out);
      });

      test("an agent that hangs gives no result, and nothing is left or changed", async () => {
        const { status, out, skills } = await evaluate("fish-stew", "--timeout", "4");
        assert.deepEqual([status, skills[0].verdict, skills[0].cases[0].unfinished], [2, "no-result", ["timed out after 4 s"]], out);
        assert.deepEqual(processesIn(workspace.folder), []);
        assert.deepEqual(readdirSync(workspace.env.TMPDIR).filter((name) => name.startsWith(".skillbake")), []);
        assert.deepEqual(settingsIn(workspace.home), settings);
      });

      if (agent.client === "codex") {
        test("the page shows the results, and which is stale", async (t) => {
          const page = await open(t, `${(await host(build(library, "--http"))).url}/#/skills/${mooring.name}`);
          await page.locator("li.bad", { hasText: /^stale.*1 of 1 runs, and 0 of 1 without skills.*model-graded/ }).waitFor();
          await page.getByText(/^codex on .* passed 0 of 1 runs, and 1 of 1 at /).waitFor();
          await picture(page, "evals");
        });
      }
    });
  }
});
