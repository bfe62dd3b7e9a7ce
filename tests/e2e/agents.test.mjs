// Five real coding agents, run against a scripted model. Each claim is checked in what that model received.
// They are installed with:
//
//     npm install --prefix tests/e2e/agents --no-package-lock --no-audit --no-fund --ignore-scripts

import { needsAgents } from "./agents/loopback.mjs";

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";

import { agents, nativeLoad, suggestedCall, suggestionsIn } from "./agents/agents.mjs";
import { greeting, longLines, mooring, refusal, writeLargeLibrary, writeLibrary } from "./agents/library.mjs";
import { serverName, Workspace } from "./agents/workspace.mjs";
import { build, host, scratch } from "./setup.mjs";

const sentence = "fix the user's login bug please";
const withdrawalReason = "The harbour has closed";

function assertHolds(received, expected) {
  const text = typeof received === "string" ? received : JSON.stringify(received);
  assert.ok(text.includes(expected), `${JSON.stringify(expected)} is not in: ${text.slice(0, 1000)}`);
}

function* readEveryPage(agent, name) {
  let result = yield agent.tool(serverName, "skill_load", { name });
  for (;;) {
    const next = result.match(/\[Page \d+ of \d+\. To go on, call (\w+) with (\{.*\})\]/);
    if (!next) return;
    result = yield agent.tool(serverName, next[1], JSON.parse(next[2]));
  }
}

const arrivedLines = (results) => results.join("\n").match(/第\d+行：.*。/g) ?? [];

// An agent takes seconds to start, so one conversation serves several tests.
async function holdConversation(workspace, { longSkill }) {
  const { agent } = workspace;
  const seen = {};
  function* script() {
    seen.greeting = yield agent.tool(serverName, "skill_load", { name: greeting.name });
    yield agent.shell("touch allowed.txt");
    seen.denial = yield agent.shell("touch forbidden.txt");
    if (longSkill) yield* readEveryPage(agent, longSkill);
  }
  return { ...(await workspace.converse(agent.prompt("Hello"), script())), ...seen };
}

function assertHookDenied(workspace, conversation) {
  assertHolds(conversation.denial, refusal);
  assert.ok(!existsSync(join(workspace.project, "forbidden.txt")), "the forbidden command ran");
  assert.ok(existsSync(join(workspace.project, "allowed.txt")), "the harmless command did not run");
}

// The model does just what the suggestion states. Returns that suggestion.
async function followSuggestion(workspace) {
  const { agent } = workspace;
  function* follow(request) {
    const call = suggestedCall(agent, request);
    if (call) yield call;
  }
  const { requests, results } = await workspace.converse(agent.prompt(mooring.prompt), follow);
  const suggestions = suggestionsIn(requests[0]);
  assert.equal(suggestions.length, 1, JSON.stringify(suggestions));
  assert.ok(!JSON.stringify(requests[0]).includes(mooring.body), "the skill was there before it was loaded");
  assert.ok(JSON.stringify(requests.at(-1)).includes(mooring.body), `following this did not load the skill: ${suggestions[0]}\n${results[0]?.slice(0, 1000)}`);
  return suggestions[0];
}

describe("coding agents", { ...needsAgents, concurrency: 2 }, () => {
  let server, laterServer, largeServer, hostUrl, hostToken;
  before(async () => {
    const library = writeLibrary(join(scratch, "library"));
    server = build(library, "--profile", "standard");
    largeServer = build(writeLargeLibrary(join(scratch, "large-library")), "--profile", "standard");
    const [withHost, tokens] = [build(library, "--profile", "standard", "--http"), join(scratch, "tokens")];
    hostToken = execFileSync(withHost, ["token", "tester", "--tokens", tokens], { stdio: "pipe", encoding: "utf8" }).trim();
    hostUrl = (await host(withHost, "--tokens", tokens)).url;
    execFileSync("skillbake", ["withdraw", greeting.name, library, "--reason", withdrawalReason], { stdio: "pipe" });
    laterServer = build(library, "--profile", "standard");
  });

  for (const agent of agents) {
    const install = ["install", agent.client, "--name", serverName, "--hook"];

    describe(agent.client, { concurrency: 1 }, () => {
      describe("after install", () => {
        let workspace, conversation;
        before(async () => {
          workspace = new Workspace(agent, scratch);
          workspace.run(server, ...install);
          conversation = await holdConversation(workspace, { longSkill: "long-guide" });
        });

        test("a tool's result reaches the model", () => assertHolds(conversation.greeting, greeting.body));

        test("a long Chinese skill arrives whole", () => assert.deepEqual(arrivedLines(conversation.results), longLines));

        test("the hook denies a forbidden command", () => assertHookDenied(workspace, conversation));

        if (agent.slashCommand) {
          test("a slash command carries a whole sentence", async () => {
            const { requests } = await workspace.converse(agent.slashCommand(serverName, greeting.name, sentence));
            assertHolds(requests[0], greeting.body);
            // Claude Code also repeats the command as it was typed, so the sentence is sought in the prompt's own text.
            assert.match(JSON.stringify(requests[0]), new RegExp(`Your Task[^<]{1,30}${sentence}`));
          });

          test("a slash command works with no words", async () => {
            const { requests } = await workspace.converse(agent.slashCommand(serverName, greeting.name, ""));
            assertHolds(requests[0], greeting.body);
            // Gemini does not tell its hook that the prompt came from a command.
            if (agent.client !== "gemini") assert.deepEqual(suggestionsIn(requests[0]), []);
          });
        }
      });

      describe("with over 900 skills", () => {
        let workspace, synced;
        before(() => {
          workspace = new Workspace(agent, scratch);
          synced = workspace.run("sh", "-c", '"$0" sync "$1" --scope project 2>&1', largeServer, agent.client);
        });

        // No server is installed yet, so a name can only have come from the agent's own skills folder.
        test("synced skills are listed, as far as sync says, and an unrelated prompt adds nothing", async () => {
          const { requests } = await workspace.converse(agent.prompt("Rename this variable, and run the tests again"));
          assertHolds(requests[0], greeting.name);
          assert.equal(synced.includes("will not list all"), !JSON.stringify(requests[0]).includes(mooring.description), synced);
          assert.deepEqual(suggestionsIn(requests[0]), []);
        });

        test("after sync, following the suggestion loads the skill", () => followSuggestion(workspace));

        test("after install as well, there is one suggestion, and it leads to the server", async () => {
          workspace.run(largeServer, "install", agent.client, "--name", serverName);
          assertHolds(await followSuggestion(workspace), "skill_load");
        });

        if (agent.client === "copilot") {
          test("it is answered by the hook of a project for Claude Code", async () => {
            const borrowing = new Workspace(agent, scratch);
            borrowing.run(largeServer, "install", "claude-code", "--name", serverName);
            await followSuggestion(borrowing);
          });
        }
      });

      test("install --url connects to a host, with the token from a variable", async () => {
        const workspace = new Workspace(agent, scratch);
        workspace.run(server, "install", agent.client, "--name", serverName, "--url", hostUrl);
        workspace.env.SKILLBAKE_TOKEN = hostToken;
        const { results } = await workspace.converse(agent.prompt("Hello"), readEveryPage(agent, "long-guide"));
        assert.deepEqual(arrivedLines(results), longLines);
      });

      test("the hook denies a synced copy of a withdrawn skill", async () => {
        const workspace = new Workspace(agent, scratch);
        workspace.run(server, "sync", agent.client, "--scope", "project", "--no-suggest");
        workspace.run(laterServer, ...install, "--no-suggest");
        const load = nativeLoad(agent, greeting.name);
        const { requests, results } = await workspace.converse(agent.prompt("Hello"), [load].values());
        assertHolds(results[0], withdrawalReason);
        assert.ok(!JSON.stringify(requests).includes(greeting.body), "the skill reached the model");
        if (agent.client === "claude-code") {
          await assert.rejects(workspace.converse(agent.prompt(`/${greeting.name}`)), new RegExp(`after 0 requests[^]*${withdrawalReason}`));
        }
      });

      if (agent.client !== "opencode") {
        test("so does the hook of sync, once its server is replaced", async () => {
          const workspace = new Workspace(agent, scratch);
          const replaced = join(workspace.folder, "server");
          cpSync(server, replaced);
          workspace.run(replaced, "sync", agent.client, "--scope", "project");
          cpSync(laterServer, replaced);
          const { requests, results } = await workspace.converse(agent.prompt("Hello"), [nativeLoad(agent, greeting.name)].values());
          assertHolds(results[0], withdrawalReason);
          assert.ok(!JSON.stringify(requests).includes(greeting.body), "the skill reached the model");
        });
      }

      test("a project's config works when the project has moved, and its hook blocks once the server is gone", async () => {
        const workspace = new Workspace(agent, scratch);
        const inProject = join(workspace.project, "bin", "server");
        cpSync(server, inProject);
        workspace.run(inProject, ...install, "--scope", "project");
        workspace.moveProject("another checkout");
        const conversation = await holdConversation(workspace, {});
        assertHolds(conversation.greeting, greeting.body);
        assertHookDenied(workspace, conversation);

        rmSync(join(workspace.project, "bin"), { recursive: true });
        const { results } = await workspace.converse(agent.prompt("Hello"), [agent.shell("touch unjudged.txt")].values());
        assertHolds(results[0], "is missing or has failed");
        assert.ok(!existsSync(join(workspace.project, "unjudged.txt")), "a command ran without its hook");
      });
    });
  }
});
