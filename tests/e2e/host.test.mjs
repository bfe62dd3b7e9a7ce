// The HTTP host: the conformance suite, the official clients, and three copies behind nginx.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { Client as Client2, StreamableHTTPClientTransport as Http2 } from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as Http1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { WebSocketClientTransport } from "@modelcontextprotocol/sdk/client/websocket.js";

import { build, freePort, host, identity, root, scratch, start, text, write } from "./setup.mjs";

const server = build(join(root, "skills"), "--http");
const { url } = await host(server);

const both = ["tools-list", "resources-list", "prompts-list", "dns-rebinding-protection"];
const scenarios = [
  ...[...both, "server-initialize", "ping"].map((name) => [name, "2025-11-25"]),
  ...[...both, "caching", "http-header-validation", "sep-2164-resource-not-found", "server-sse-multiple-streams", "server-stateless"].map((name) => [name, "2026-07-28"]),
  // With a version, these skip.
  ...["enumeration", "manifest", "directory"].map((name) => [`sep-2640-skills-${name}`]),
];

for (const [scenario, version] of scenarios) {
  test(`conformance: ${scenario} ${version ?? ""}`, () => {
    const results = join(scratch, `${scenario}-${version}`);
    const args = ["server", "--url", `${url}/mcp`, "--scenario", scenario, "-o", results, ...(version ? ["--spec-version", version] : [])];
    spawnSync("conformance", args);
    const checks = JSON.parse(readFileSync(join(results, readdirSync(results)[0], "checks.json"), "utf8"));
    const passed = checks.filter(({ status }) => status === "SUCCESS");
    const failed = checks.filter(({ status }) => status !== "SUCCESS" && status !== "INFO");
    if (scenario === "server-stateless") {
      // Four of its checks call tools that only the suite's own fixture server has.
      assert.ok(passed.length >= 21 && failed.filter(({ status }) => status === "FAILURE").length <= 4, JSON.stringify(failed));
    } else {
      assert.deepEqual(failed, []);
      assert.ok(passed.length > 0);
    }
  });
}

const use = async (client) => assert.match(text(await client.callTool({ name: "refactoring", arguments: { instruction: "x" } })), /^# Executing/);

test("the official client is served over WebSocket", async (t) => {
  const client = new Client1(identity);
  await client.connect(new WebSocketClientTransport(new URL(`${url.replace("http", "ws")}/ws`)));
  t.after(() => client.close());
  await use(client);
});

test("of three copies behind the manual's nginx config, one is killed under load and no request fails", async (t) => {
  const tokens = join(scratch, "tokens");
  const token = execFileSync(server, ["token", "ci", "--tokens", tokens], { encoding: "utf8", stdio: "pipe" }).trim();
  const copies = await Promise.all([1, 2, 3].map(() => host(server, "--tokens", tokens)));
  const port = await freePort();
  const site = readFileSync(join(root, "docs/deploy/nginx.conf"), "utf8")
    .replace(/127\.0\.0\.1:808([123])/g, (_, number) => new URL(copies[number - 1].url).host)
    .replace("listen 443 ssl;", `listen 127.0.0.1:${port};`)
    .replace(/^ *ssl_.*$/gm, "");
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`).join("");
  write(join(scratch, "nginx/nginx.conf"), `daemon off; pid pid; events {} http { ${temporary} access_log off;\n${site} }`);
  start("nginx", ["-e", "errors", "-p", join(scratch, "nginx"), "-c", "nginx.conf"]);
  const front = `http://127.0.0.1:${port}`;
  for (let tries = 0; tries < 100 && !(await fetch(`${front}/healthz`).catch(() => null)); tries++) await sleep(50);

  const options = { requestInit: { headers: { authorization: `Bearer ${token}` } } };
  const clients = [];
  for (let number = 0; number < 8; number++) {
    const client = number % 2 ? new Client1(identity) : new Client2(identity, { versionNegotiation: { mode: "auto" } });
    await client.connect(new (number % 2 ? Http1 : Http2)(new URL(`${front}/mcp`), options));
    t.after(() => client.close());
    clients.push(client);
  }
  let calls = 0;
  await Promise.all(
    clients.map(async (client) => {
      while (calls < 3000) {
        if (++calls === 1000) copies[1].child.kill("SIGKILL");
        await use(client);
      }
    }),
  );
  assert.equal(copies[1].child.signalCode, "SIGKILL");
  const served = await Promise.all([copies[0], copies[2]].map(async (copy) => Number((await (await fetch(`${copy.url}/metrics`, options.requestInit)).text()).match(/seconds_count (\d+)/)[1])));
  assert.ok(served.every((count) => count > 1000) && served[0] + served[1] < 2900, `all three took a share: ${served}`);
});
