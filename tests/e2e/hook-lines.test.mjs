// The hook that `install` writes for each client, run under sh and PowerShell as that client starts it.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";

import { refusal, writeLibrary } from "./agents/library.mjs";
import { skipIf } from "./needs.mjs";
import { build, scratch } from "./setup.mjs";

const needsPowerShell = skipIf(spawnSync("pwsh", ["-Version"]).status !== 0 && "pwsh is not on PATH");

// Each of these signs means something to one of the shells.
const serverFolder = "it's “our” ’ `bin` $HOME <#> é";

const sh = (line, input) => ({ command: ["sh", "-c", line], input });
const bash = (line, input) => ({ command: ["bash", "-c", line], input });
const powershell = (line, input) => ({ command: ["pwsh", "-NoProfile", "-NonInteractive", "-Command", line], input });
const geminiPowershell = (line, input) => powershell(`${line}; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }`, input);
// Cursor puts the input into the line.
const cursorSh = (line, input) => sh(`${line} <<'END'\n${input}\nEND`, "");
const cursorPowershell = (line, input) => powershell(`'${input}' | & { $input | ${line} }`, "");

const toolCall = (command) => ({ tool_name: "Bash", tool_input: { command } });
const cursorCall = (command) => ({ cursor_version: "3.0", tool_name: "Shell", tool_input: { command } });
const windsurfCall = (command_line) => ({ agent_action_name: "pre_run_command", tool_info: { command_line } });

// `starts` has each way in which the hook is started: the key that is read, the shell, and the event.
const clients = [
  {
    client: "claude-code",
    files: { project: ".claude/settings.json", user: ".claude/settings.json" },
    handler: (hooks) => hooks.PreToolUse[0].hooks[0],
    starts: [["command", sh], ["command", powershell], ["command", cursorSh, cursorCall], ["command", cursorPowershell, cursorCall]],
    promptHandler: (hooks) => hooks.UserPromptSubmit[0].hooks[0],
    startsBelow: true,
  },
  {
    client: "codex",
    files: { project: ".codex/hooks.json", user: ".codex/hooks.json" },
    handler: (hooks) => hooks.PreToolUse[0].hooks[0],
    starts: [["command", sh], ["commandWindows", powershell]],
    promptHandler: (hooks) => hooks.UserPromptSubmit[0].hooks[0],
    startsBelow: true,
  },
  {
    client: "gemini",
    files: { project: ".gemini/settings.json", user: ".gemini/settings.json" },
    handler: (hooks) => hooks.BeforeTool[0].hooks[0],
    starts: [["command", bash], ["command", geminiPowershell]],
    promptHandler: (hooks) => hooks.BeforeAgent[0].hooks[0],
  },
  {
    client: "vscode",
    files: { project: ".github/hooks/skillbake.json", user: ".copilot/hooks/skillbake.json" },
    handler: (hooks) => hooks.PreToolUse[0],
    starts: [["command", sh], ["windows", powershell]],
  },
  {
    client: "copilot",
    files: { project: ".github/hooks/skillbake.json", user: ".copilot/hooks/skillbake.json" },
    handler: (hooks) => hooks.PreToolUse[0],
    starts: [["command", bash], ["powershell", powershell]],
    promptHandler: (hooks) => hooks.UserPromptSubmit[0],
  },
  {
    client: "cursor",
    files: { project: ".cursor/hooks.json", user: ".cursor/hooks.json" },
    handler: (hooks) => hooks.preToolUse[0],
    starts: [["command", cursorSh, cursorCall], ["command", cursorPowershell, cursorCall]],
  },
  {
    client: "windsurf",
    files: { project: ".windsurf/hooks.json", user: ".codeium/windsurf/hooks.json" },
    handler: (hooks) => hooks.pre_run_command[0],
    starts: [["command", bash, windsurfCall], ["powershell", powershell, windsurfCall]],
    deniedStatus: 2,
  },
];

describe("hook lines", needsPowerShell, () => {
  let built;
  before(() => (built = build(writeLibrary(join(scratch, "library")), "--profile", "standard")));

  // Installs in one checkout, and gives a way to run the hook in another.
  function install({ client, files, handler, startsBelow }, scope) {
    const home = mkdtempSync(join(scratch, `${client}-`));
    const env = {
      PATH: process.env.PATH,
      HOME: home,
      LANG: "C.UTF-8",
      XDG_CACHE_HOME: join(scratch, "cache"),
      POWERSHELL_TELEMETRY_OPTOUT: "1",
      POWERSHELL_UPDATECHECK: "Off",
      DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
    };
    const [mine, theirs] = [join(home, "mine"), join(home, "theirs")];
    const serverIn = (project) => join(scope === "project" ? project : home, serverFolder, "server");
    mkdirSync(join(mine, "below"), { recursive: true });
    cpSync(built, serverIn(mine));
    execFileSync("git", ["init", "--quiet"], { cwd: mine, env });
    execFileSync(serverIn(mine), ["install", client, "--hook", "--scope", scope], { cwd: mine, env, stdio: "pipe" });
    renameSync(mine, theirs);
    const keys = handler(JSON.parse(readFileSync(join(scope === "project" ? theirs : home, files[scope]), "utf8")).hooks);
    if (client === "claude-code") env.CLAUDE_PROJECT_DIR = theirs;
    const run = (key, shell, event) => {
      const { command, input } = shell(keys[key], JSON.stringify(event));
      return spawnSync(command[0], command.slice(1), { cwd: startsBelow ? join(theirs, "below") : theirs, env, input, encoding: "utf8" });
    };
    return { run, server: serverIn(theirs) };
  }

  for (const client of clients) {
    for (const [key, shell, event = toolCall] of client.starts) {
      test(`${client.client}, by \`${key}\` in ${shell.name}: a project's hook denies, passes, and blocks without its server`, () => {
        const { run, server } = install(client, "project");
        const denied = run(key, shell, event("touch forbidden.txt"));
        assert.equal(denied.status, client.deniedStatus ?? 0, denied.stderr);
        assert.match(client.deniedStatus ? denied.stderr : JSON.stringify(JSON.parse(denied.stdout)), new RegExp(refusal));
        assert.doesNotMatch(denied.stderr, /is missing/);

        // A teammate on Windows has the server under this name.
        if (/powershell/i.test(shell.name)) renameSync(server, `${server}.exe`);
        const passed = run(key, shell, event("touch allowed.txt"));
        assert.deepEqual([passed.status, passed.stderr], [0, ""]);
        assert.doesNotMatch(passed.stdout, /deny/);

        const assertBlocks = () => {
          const { status, stderr } = run(key, shell, event("touch allowed.txt"));
          assert.equal(status, 2, stderr);
          assert.ok(stderr.includes(`${serverFolder}/server, which enforces the policy here, is missing or has failed`), stderr);
        };
        for (const file of [server, `${server}.exe`]) rmSync(file, { force: true });
        assertBlocks();
        writeFileSync(server, "#!/bin/sh\nkill -KILL $$\n", { mode: 0o755 });
        assertBlocks();
      });
    }

    if (client.promptHandler) {
      test(`${client.client}: a project's prompt hook speaks, and is silent without its server`, () => {
        const { run, server } = install({ ...client, handler: client.promptHandler }, "project");
        const event = { prompt: "Greet the visitor, whose ship arrives: a harbour greeting" };
        for (const [key, shell] of client.starts) {
          const { status, stdout, stderr } = run(key, shell, event);
          assert.deepEqual([status, stderr], [0, ""]);
          assert.match(JSON.stringify(JSON.parse(stdout)), /harbour-greeting/);
        }
        const assertSilent = () => {
          for (const [key, shell] of client.starts) {
            const { status, stdout, stderr } = run(key, shell, event);
            assert.deepEqual([status, stdout, stderr], [0, "", ""], shell.name);
          }
        };
        rmSync(server);
        assertSilent();
        // As a server does that is older than the command.
        writeFileSync(server, "#!/bin/sh\necho 'no such command' >&2; exit 2\n", { mode: 0o755 });
        assertSilent();
      });
    }

    test(`${client.client}: a user's hook keeps its status 2, and blocks without its server`, () => {
      const { run, server } = install(client, "user");
      for (const [key, shell] of client.starts) {
        const { status, stderr } = run(key, shell, {});
        assert.equal(status, 2, stderr);
        assert.match(stderr, /has no `tool_name`/);
      }
      rmSync(server);
      for (const [key, shell, event = toolCall] of client.starts) {
        assert.equal(run(key, shell, event("touch allowed.txt")).status, 2, shell.name);
      }
    });
  }
});
