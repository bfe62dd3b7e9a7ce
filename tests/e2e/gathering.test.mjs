// Real agents load synced skills on machines of their own, and rsyslog gathers their logs for one report.

import { needsAgents } from "./agents/loopback.mjs";

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

import { agents, nativeLoad } from "./agents/agents.mjs";
import { greeting, mooring, writeTeamLibrary } from "./agents/library.mjs";
import { Workspace } from "./agents/workspace.mjs";
import { open, picture } from "./browser.mjs";
import { build, certificate, freePort, root, scratch, start, write } from "./setup.mjs";

const logs = ".local/state/skills";
const gathered = join(scratch, "gathered.log");
const linesOf = (file) => (existsSync(file) ? readFileSync(file, "utf8").split("\n").map((line) => line.trim()).filter(Boolean) : []);
const { key, cert, authority } = certificate("rsyslog");
const port = await freePort();

// One of the manual's configs, with only its paths and its address changed.
function rsyslog(name, config, homes = "") {
  const spool = join(scratch, `spool-${name}`);
  mkdirSync(spool);
  const text = readFileSync(join(root, "docs/deploy", config), "utf8")
    .replaceAll("/etc/rsyslog.d/ca.pem", authority)
    .replaceAll("/etc/rsyslog.d/cert.pem", cert)
    .replaceAll("/etc/rsyslog.d/key.pem", key)
    .replace(/(logs|\*)\.example\.com/g, "localhost")
    .replaceAll('port="6514"', `port="${port}"`)
    .replace("/home/*", homes)
    .replace("/var/log/skillbake/all.log", gathered);
  write(join(spool, "rsyslog.conf"), `global(workDirectory="${spool}")\n${text}`);
  start("rsyslogd", ["-n", "-i", join(spool, "pid"), "-f", join(spool, "rsyslog.conf")]).stderr.pipe(process.stderr);
}

// The workspace's programs see this as the machine's name.
function onMachine(workspace, name) {
  const { launch } = workspace.agent;
  const wrapper = ["unshare", "--uts", "sh", "-c", `hostname ${name} && exec "$@"`, "sh"];
  workspace.agent = { ...workspace.agent, launch: (given) => ({ ...launch(given), command: [...wrapper, ...launch(given).command] }) };
  return (...command) => workspace.run(...wrapper, ...command);
}

test("loads of synced skills on five machines reach one report", needsAgents, async (t) => {
  const library = writeTeamLibrary(join(scratch, "library"));
  const config = join(library, "skillbake.toml");
  write(config, `${readFileSync(config, "utf8")}\n[audit]\ndir = "~/${logs}"\n`);
  const earlier = build(library);
  execFileSync("skillbake", ["withdraw", "fish-stew", library, "--reason", "It has bones"], { stdio: "pipe" });
  const current = build(library);

  const files = [];
  const work = async (agent) => {
    const workspace = new Workspace(agent, scratch);
    workspace.env.USER = `user-of-${agent.client}`;
    const run = onMachine(workspace, `laptop-${agent.client}`);
    const server = agent.client === "gemini" ? earlier : current;
    run(server, "sync", agent.client, "--scope", "project");
    // With the policy's hook too, two hooks see the load.
    if (agent.client !== "gemini") run(server, "install", agent.client, "--hook", "--no-suggest");
    const loads = [nativeLoad(agent, mooring.name)];
    const { requests } = await workspace.converse(agent.prompt(mooring.prompt), loads.values());
    assert.ok(JSON.stringify(requests.at(-1)).includes(mooring.body), `${agent.client} did not load it`);
    run(server, "install", agent.client, "--hook", "--remove");
    await workspace.converse(agent.prompt("Hello"), [nativeLoad(agent, greeting.name)].values());
    files.push(join(workspace.home, logs, "logs/tool-calls.log"));
    rsyslog(agent.client, "rsyslog-machine.conf", workspace.home);
  };
  rsyslog("collector", "rsyslog-collector.conf");
  const queue = agents.values();
  const worker = async () => {
    for (const agent of queue) await work(agent);
  };
  await Promise.all([worker(), worker()]);
  // A machine that has lost rsyslog's state sends its log again.
  rsyslog("again", "rsyslog-machine.conf", join(files[0], "../../../../.."));

  const sent = [...files, files[0]].flatMap(linesOf);
  for (let tries = 0; tries < 600 && linesOf(gathered).length < sent.length; tries++) await sleep(100);
  assert.deepEqual(linesOf(gathered).sort(), sent.sort());
  execFileSync(current, ["audit", "report", gathered]);
  const { chains, machines, uses, suggestions } = JSON.parse(readFileSync(join(scratch, "metrics/execution-metrics.json"), "utf8"));
  const clients = agents.map(({ client }) => client).sort();
  assert.equal(chains.length, 5);
  assert.deepEqual(
    machines.map(({ user, host, status, withdrawn }) => [user, host, status, withdrawn]),
    clients.map((it) => [`user-of-${it}`, `laptop-${it}`, ...(it === "gemini" ? ["behind", ["fish-stew"]] : ["current", []])]),
  );
  for (const { name } of [mooring, greeting]) {
    assert.deepEqual(uses.filter(({ skill }) => skill === name).map(({ user, calls }) => [user, calls]), clients.map((it) => [`user-of-${it}`, 1]), name);
  }
  assert.deepEqual(suggestions[0], { skill: mooring.name, suggested: 5, then_loaded: 5 });
  const page = await open(t, pathToFileURL(join(scratch, "reports/compliance-report.html")).href);
  await page.getByRole("row", { name: /laptop-gemini.*withdrawn fish-stew/ }).waitFor();
  await picture(page, "gathered");
});
