// The official TypeScript clients and Inspector, over stdio.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
import { Client as Client2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as Stdio2 } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Stdio1 } from "@modelcontextprotocol/sdk/client/stdio.js";

import { build, corpus, identity, needsCorpus, root, scratch, text, write } from "./setup.mjs";

const starter = build(join(root, "skills"));
const kinds = {
  "1.x": [Client1, Stdio1, {}],
  "2.x with initialize": [Client2, Stdio2, {}],
  "2.x on 2026-07-28": [Client2, Stdio2, { versionNegotiation: { mode: "auto" } }],
};

async function connect(t, kind, command, ...args) {
  const [Client, Stdio, options] = kinds[kind];
  const client = new Client(identity, options);
  await client.connect(new Stdio({ command, args }));
  t.after(() => client.close());
  return client;
}

const call = async (client, name, given) => text(await client.callTool({ name, arguments: given }));

for (const kind of Object.keys(kinds)) {
  test(`${kind} lists, searches, calls and reads`, async (t) => {
    const client = await connect(t, kind, starter);
    if (kind.includes("2026")) assert.equal(client.getNegotiatedProtocolVersion(), "2026-07-28");
    assert.match(client.getInstructions(), /46 skills/);
    assert.equal((await client.listTools()).tools.length, 58);
    assert.match(await call(client, "skill_search", { query: "my pods keep restarting" }), /^- kubernetes-deployment: /);
    assert.match(await call(client, "unit-testing", { instruction: "Test it" }), /^# Executing: Unit Testing[^]*Test it/);
    assert.match(await call(client, "skill_read", { name: "api-design", path: "references/status-codes.md" }), /404/);
    assert.match((await client.readResource({ uri: "skill://api-design/SKILL.md" })).contents[0].text, /^---\nname: api-design/);
    assert.match((await client.getPrompt({ name: "security-review", arguments: { phase: "report" } })).messages[0].content.text, /Quality Gate/);
    await assert.rejects(call(client, "unit-testing", { instruction: "test", context: { password: "secret" } }), /context\.password/);
    await assert.rejects(call(client, "unit-tests", {}), { code: -32602 });
  });

  test(`${kind} is served all of superpowers by a file that is alone in its folder`, needsCorpus, async (t) => {
    const server = build(join(corpus, "superpowers"), "--profile", "standard");
    assert.match(spawnSync("ldd", [server], { encoding: "utf8" }).output.join(), /statically linked|not a dynamic/);
    const client = await connect(t, kind, server);
    const skills = (await client.listTools()).tools.filter(({ name }) => !name.startsWith("skill_"));
    assert.equal(skills.length, 14);
    for (const { name } of skills) assert.match(await call(client, name, { instruction: "x" }), /^# Executing: /);
  });
}

test("412 skills are listed in 8 KB, and each is found by its name and loaded", needsCorpus, async (t) => {
  const client = await connect(t, "1.x", build(join(corpus, "awesome-copilot"), "--profile", "standard"));
  assert.ok(JSON.stringify(await client.listTools()).length <= 8000);
  const { prompts } = await client.listPrompts();
  assert.equal(prompts.length, 412);
  for (const { name } of prompts) {
    const { contents } = await client.readResource({ uri: `skill://${name}/SKILL.md` });
    if (/^disable-model-invocation: true/m.test(contents[0].text.split("\n---")[0])) {
      assert.match((await client.getPrompt({ name })).messages[0].content.text, /^# Executing: /);
      continue;
    }
    assert.ok((await call(client, "skill_search", { query: name })).startsWith(`- ${name}: `), name);
    assert.match(await call(client, "skill_load", { name }), /^# Executing: /);
  }
});

test("goals outlive a killed server", async (t) => {
  const args = ["--agent", "project-planner", "--state", join(scratch, "state")];
  let client = await connect(t, "1.x", starter, ...args);
  const ask = async (name, given) => JSON.parse(await call(client, name, given));
  const first = (await ask("create_agent_goal", { description: "Design it", importance: 8 })).goal.id;
  const second = (await ask("create_agent_goal", { description: "Build it", dependencies: [first] })).goal.id;
  await ask("create_agent_goal", { description: "Announce it" });
  assert.equal((await ask("make_agent_decision", { goalId: second })).decision, "wait");
  await ask("complete_agent_goal", { goalId: first, outcome: "success" });
  const before = await ask("get_agent_state", {});
  process.kill(client.transport.pid, "SIGKILL");
  client = await connect(t, "1.x", starter, ...args);
  assert.deepEqual(await ask("get_agent_state", {}), before);
  assert.deepEqual([before.goals.map(({ status }) => status), before.decisions.length], [["completed", "pending", "pending"], 1]);
});

function verify(server, count) {
  // By default, Inspector stops reading after 256 skills.
  const config = join(scratch, "inspector.json");
  write(config, JSON.stringify({ mcpServers: { it: { type: "stdio", command: server, skillCatalogMaxSkills: 1000 } } }));
  const args = ["--cli", "--config", config, "--server", "it", "--protocol-era", "modern", "--method", "skills/list", "--verify"];
  const ran = spawnSync("mcp-inspector", args, { encoding: "utf8", maxBuffer: 1 << 28, env: { ...process.env, HOME: scratch } });
  assert.equal(ran.status, 0, ran.stderr + ran.stdout.split("\n").filter((line) => line.includes('"ok":false')).join("\n").slice(0, 3000));
  if (count) assert.match(ran.stderr, new RegExp(`${count} skills`));
}

test("Inspector verifies every library", needsCorpus, () => {
  for (const name of readdirSync(corpus)) verify(build(join(corpus, name), "--profile", "standard"));
});

test("Inspector verifies frontmatter that its own parser would refuse or misread", () => {
  const forms = ["a: &x 1\nb: *x", 'a: "two\n  lines"', "a: |2\n    deep", "a: 010\nb: 1e3\nc: 0x1f\nd: ~", "metadata: {a: [1, {b: c}]}", "a:\n- b: 1\n  c: [d]", "a: >\n  x\n\n  y\n# c", "1: one\ntrue: two"];
  forms.forEach((form, at) => write(join(scratch, `odd/s${at}/SKILL.md`), `---\nname: s${at}\ndescription: Odd.\n${form}\n---\nx`));
  write(join(scratch, "odd/s0/a b#é?%41.txt"), "x");
  verify(build(join(scratch, "odd"), "--profile", "standard"), forms.length);
  verify(starter, 46);
});

test("mcpb accepts the bundle, whose server starts although it was unpacked without execute bits", async () => {
  const unpacked = join(scratch, "Claude $Extensions");
  execFileSync("mcpb", ["unpack", `${build(join(root, "skills"), "--mcpb")}.mcpb`, unpacked]);
  assert.match(execFileSync("mcpb", ["validate", join(unpacked, "manifest.json")], { encoding: "utf8" }), /passes/);
  chmodSync(join(unpacked, "server/starter"), 0o600);
  const manifest = JSON.parse(readFileSync(join(unpacked, "manifest.json"), "utf8"));
  const { command, args } = await getMcpConfigForManifest({ manifest, extensionPath: unpacked, systemDirs: {}, userConfig: {}, pathSeparator: "/" });
  assert.match(execFileSync(command, [...args, "verify"], { encoding: "utf8", env: {} }), /^ok/);
});
