// What differs between systems: the executable's format, paths and config folders.
// It runs on this machine. If SKILLBAKE_CROSS names the output of cross.sh, it also bakes for
// Windows, and runs that server under Wine. With SKILLBAKE_RELEASE=1, it does the same for arm64
// Linux under qemu-user.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join, relative } from "node:path";
import { after, describe, test } from "node:test";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

import { greeting, refusal, teams, writeTeamLibrary } from "./agents/library.mjs";
import { skipIf } from "./needs.mjs";
import { identity, root, scratch, text } from "./setup.mjs";

const cross = process.env.SKILLBAKE_CROSS;
const needsCross = skipIf(!cross && "SKILLBAKE_CROSS is not set");
const starter = join(root, "skills");

function inTemporaryHome(name) {
  const home = join(realpathSync.native(scratch), name);
  const applicationData = { darwin: "Library/Application Support", win32: "AppData/Roaming" }[process.platform] ?? ".config";
  return {
    home,
    applicationData: join(home, applicationData),
    env: { PATH: process.env.PATH, SystemRoot: process.env.SystemRoot, HOME: home, USERPROFILE: home, APPDATA: join(home, applicationData), LOCALAPPDATA: join(home, "AppData/Local") },
    isWindows: process.platform === "win32",
    ownPath: (path) => path,
  };
}

function underWine() {
  const prefix = join(scratch, "wine");
  const drive = join(prefix, "drive_c");
  const home = join(drive, "users", userInfo().username);
  const env = { PATH: process.env.PATH, HOME: prefix, LANG: "C.UTF-8", WINEPREFIX: prefix, WINEDEBUG: "-all", WINEDLLOVERRIDES: "mscoree,mshtml=" };
  mkdirSync(prefix);
  // Wine's services must not inherit a test's pipes, which would then never close.
  execFileSync("wineserver", ["--persistent=120"], { env, stdio: "ignore" });
  execFileSync("wineboot", ["--init"], { env, stdio: "ignore" });
  copyFileSync(join(cross, "bcryptprimitives.dll"), join(drive, "windows/system32/bcryptprimitives.dll"));
  return {
    home,
    applicationData: join(home, "AppData/Roaming"),
    env,
    isWindows: true,
    ownPath: (path) => `C:\\${relative(drive, path).replaceAll("/", "\\")}`,
    target: "x86_64-pc-windows-gnu",
    runner: "wine",
    stop: () => spawnSync("wineserver", ["--kill"], { env }),
  };
}

// Microsoft's linker reserves 1 MiB for the main thread, and GNU's twice that.
function reserveSmallStack(executable) {
  const bytes = readFileSync(executable);
  const optionalHeader = bytes.readUInt32LE(0x3c) + 24;
  bytes.writeBigUInt64LE(1n << 20n, optionalHeader + 72);
  writeFileSync(executable, bytes);
}

const platforms = { "this machine": () => inTemporaryHome("native") };
if (needsCross.skip) test("Windows, under Wine", needsCross);
else platforms["Windows, under Wine"] = underWine;
if (process.env.SKILLBAKE_RELEASE === "1") {
  assert.ok(cross, "SKILLBAKE_RELEASE needs SKILLBAKE_CROSS");
  platforms["arm64 Linux, under qemu-user"] = () => ({ ...inTemporaryHome("arm64"), target: "aarch64-unknown-linux-gnu", runner: "qemu-aarch64-static" });
}

for (const [name, setUp] of Object.entries(platforms)) {
  describe(name, () => {
    const { home, applicationData, env, isWindows, ownPath, target, runner, stop } = setUp();
    after(() => stop?.());
    const project = join(home, "Zoë's shop");
    mkdirSync(join(project, ".git"), { recursive: true });
    const output = join(home, "my tools", "server");
    const forTarget = target ? ["--target", target, "--templates", join(cross, "templates")] : [];
    execFileSync("skillbake", ["build", starter, "-o", output, ...forTarget], { stdio: "pipe" });
    const server = isWindows ? `${output}.exe` : output;
    if (isWindows) reserveSmallStack(server);
    const commandLine = (...args) => (runner ? [runner, server, ...args] : [server, ...args]);

    function run(args, input) {
      const [program, ...rest] = commandLine(...args);
      const ran = spawnSync(program, rest, { cwd: project, env, input, encoding: "utf8" });
      assert.equal(ran.status, 0, ran.stderr + ran.stdout);
      return ran.stdout;
    }

    async function connect(t, ...flags) {
      const [command, ...args] = commandLine(...flags);
      const client = new Client(identity);
      await client.connect(new StdioClientTransport({ command, args, env, cwd: project }));
      t.after(() => client.close());
      return client;
    }

    test("the official client lists, searches and calls", async (t) => {
      const client = await connect(t);
      const call = async (name, given) => text(await client.callTool({ name, arguments: given }));
      assert.ok((await client.listTools()).tools.some((tool) => tool.name === "unit-testing"));
      assert.match(await call("skill_search", { query: "my pods keep restarting" }), /^- kubernetes-deployment: /);
      assert.match(await call("unit-testing", { instruction: "Teste\nüber" }), /^# Executing: Unit Testing[^\r]*Teste\nüber/);
    });

    test("verify and inspect find the same library", () => {
      const digest = run(["--version"]).trim().split(" ").at(-1);
      assert.match(run(["verify"]), /^ok: 46 skills/);
      assert.ok(execFileSync("skillbake", ["inspect", server], { encoding: "utf8" }).includes(digest));
    });

    test("install writes the executable's path where each client looks", () => {
      for (const [client, config] of [
        ["claude-desktop", join(applicationData, "Claude/claude_desktop_config.json")],
        ["cursor", join(home, ".cursor/mcp.json")],
        ["claude-code", join(project, ".mcp.json")],
      ]) {
        const servers = () => Object.values(JSON.parse(readFileSync(config, "utf8")).mcpServers ?? {});
        run(["install", client]);
        assert.deepEqual(servers().map((entry) => entry.command), [ownPath(server)]);
        assert.match(run(["install", client]), /needs no change/);
        run(["install", client, "--remove"]);
        assert.deepEqual(servers(), []);
      }
    });

    if (isWindows) {
      test("install finds the config of Claude Desktop's MSIX package, and hides no other", () => {
        const usual = join(applicationData, "Claude/claude_desktop_config.json");
        const ofPackage = join(home, "AppData/Local/Packages/Claude_pzs8sxrjxfjjc");
        const own = join(ofPackage, "LocalCache/Roaming/Claude/claude_desktop_config.json");
        mkdirSync(ofPackage, { recursive: true });
        run(["install", "claude-desktop"]);
        assert.ok(!existsSync(own) && readFileSync(usual, "utf8").includes("server.exe"));
        rmSync(usual);
        run(["install", "claude-desktop"]);
        assert.ok(!existsSync(usual) && readFileSync(own, "utf8").includes("server.exe"));
      });
    }

    if (runner === "wine") {
      test("a published plugin's launcher starts its program, or says that it has none", () => {
        const [library, market] = [writeTeamLibrary(join(home, "library")), join(home, "R&D plugins")];
        const publish = (...flags) => execFileSync("skillbake", ["publish", library, "-o", market, ...flags], { stdio: "pipe" });
        const folder = join(market, "plugins/deck/server");
        const launch = (args, event) => spawnSync("wine", ["cmd", "/c", "launch.cmd", ...args], { cwd: folder, env, input: JSON.stringify(event), encoding: "utf8" });
        const suggest = () => JSON.parse(launch(["suggest", "codex", "--after", "publish", "--name", "deck"], teams).stdout);
        const judge = () => launch(["hook", "codex"], { cwd: ownPath(project), tool_name: "Bash", tool_input: { command: "touch forbidden.txt" } });
        execFileSync("skillbake", ["lock", library], { stdio: "pipe" });

        publish(...forTarget);
        assert.ok(judge().stdout.includes(refusal));
        assert.match(suggest().hookSpecificOutput.additionalContext, new RegExp(`reading "C:/.*/deck/skills/${greeting.name}/SKILL.md"`));
        assert.equal(launch(["no-such-command"], {}).status, 2);
        rmSync(join(folder, "launch.exe"));
        assert.equal(judge().status, 1);

        publish();
        assert.match(suggest().systemMessage, /no program for this platform, windows-x86_64.*policy is NOT enforced/);
        assert.deepEqual([judge().status, launch([], {}).status], [0, 1]);
      });
    }

    test("a hook is registered once, in a form that its shell runs, and is removed", () => {
      // Claude Code has one event for tools, and one for slash commands.
      for (const [client, config, events] of [
        ["claude-code", ".claude/settings.json", 2],
        ["gemini", ".gemini/settings.json", 1],
      ]) {
        const settings = () => (existsSync(join(project, config)) ? readFileSync(join(project, config), "utf8") : "");
        const commands = () => [...settings().matchAll(/skillbake_hook\(\) \{ (.*? hook [\w-]+)/g)].map((found) => found[1]);
        const install = ["install", client, "--scope", "project", "--hook"];
        run(install);
        run(install);
        assert.deepEqual(commands(), Array(events).fill(`'${ownPath(server).replaceAll("\\", "/")}' hook ${client}`));
        assert.equal(settings().match(/; skillbake_hook /g).length, events + 1, "one more is for prompts");
        run([...install, "--remove"]);
        assert.doesNotMatch(settings(), /skillbake_hook/);
      }
    });

    test("the hook judges this system's paths", () => {
      function decision(tool_name, tool_input) {
        const said = run(["hook", "claude-code"], JSON.stringify({ cwd: ownPath(project), tool_name, tool_input }));
        return said.trim() ? JSON.parse(said).hookSpecificOutput.permissionDecision : "pass";
      }
      const keys = ownPath(join(project, "config", ".env"));
      const spellings = isWindows ? [keys, keys.toUpperCase(), `${keys}.`, `\\\\?\\${keys}`, "config\\.env"] : [keys, "config/.env"];
      for (const file_path of spellings) assert.equal(decision("Read", { file_path }), "deny", file_path);
      assert.equal(decision("Read", { file_path: ownPath(join(home, ".ssh", "config")) }), "deny");
      assert.notEqual(decision("Write", { file_path: ownPath(join(project, ".github/workflows/ci.yml")), content: "" }), "pass");
      assert.equal(decision("Write", { file_path: ownPath(join(project, "src", "main.rs")), content: "" }), "pass");
      assert.equal(decision("Bash", { command: "git push --force origin main" }), "deny");
    });

    test("the deepest commands that the hook parses fit this system's stack", () => {
      for (const opener of ["(", "if ", "for a in b; do ", "case a in a) "]) {
        const tool_input = { command: `git push --force\n${opener.repeat(198)}` };
        const said = run(["hook", "claude-code"], JSON.stringify({ cwd: ownPath(project), tool_name: "Bash", tool_input }));
        assert.equal(JSON.parse(said).hookSpecificOutput.permissionDecision, "deny", opener);
      }
    });

    test("extract writes the original bytes", () => {
      const folder = join(project, "our skills");
      assert.ok(run(["extract", "api-design", ownPath(folder)]).includes(ownPath(join(folder, "api-design"))));
      const reference = "api-design/references/status-codes.md";
      const original = execFileSync("git", ["ls-files", `*/${reference}`], { cwd: starter, encoding: "utf8" }).trim();
      assert.deepEqual(readFileSync(join(folder, reference)), readFileSync(join(starter, original)));
      assert.match(run(["extract", "api-design", ownPath(folder)]), /: 0 files written/);
    });

    test("two servers share an audit log, and its chain verifies", async (t) => {
      const folder = join(project, "audit trail");
      const clients = [await connect(t, "--audit", ownPath(folder)), await connect(t, "--audit", ownPath(folder))];
      const calls = clients.flatMap((client) => Array.from({ length: 10 }, () => client.callTool({ name: "unit-testing", arguments: { instruction: "x" } })));
      (await Promise.all(calls)).forEach(text);
      assert.ok(existsSync(join(folder, "logs/tool-calls.log")));
      assert.match(run(["audit", "verify", ownPath(folder)]), /\b20 records/);
    });
  });
}
