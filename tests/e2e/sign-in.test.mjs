// Sign-in at a real OpenID provider: by the official client, in the browser, and by real agents.

import { needsAgents } from "./agents/loopback.mjs";

import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { createSecretKey, randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { beforeEach, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { agents } from "./agents/agents.mjs";
import { greeting, teams, writeTeamLibrary } from "./agents/library.mjs";
import { serverName, Workspace } from "./agents/workspace.mjs";
import { open, picture } from "./browser.mjs";
import { scope, startProvider, visit } from "./provider.mjs";
import { build, certificate, freePort, host, identity, scratch, start, text, write } from "./setup.mjs";

const library = writeTeamLibrary(join(scratch, "library"));
const config = join(library, "skillbake.toml");
write(config, readFileSync(config, "utf8").replace("[team.deck]\n", '[team.deck]\ngroups = ["deck-hands"]\n'));
const server = build(library, "--http");
const audit = join(scratch, "audit");
const callback = "http://localhost:33418/callback";
const url = `http://127.0.0.1:${await freePort()}`;
const provider = await startProvider([callback, `${url}/`]);
await host(server, "--http", new URL(url).port, "--issuer", provider.issuer, "--audience", `${url}/mcp`, "--require-scope", scope, "--client-id", "desk", "--audit", audit);
const lastRecord = () => JSON.parse(readFileSync(join(audit, "logs/tool-calls.log"), "utf8").trim().split("\n").at(-1));
beforeEach(() => Object.assign(provider, { visitor: "ann", token: {} }));

// The client knows only the host's address, and finds out the rest.
async function signIn(client) {
  const kept = { client };
  const authProvider = {
    redirectUrl: callback,
    clientMetadata: { redirect_uris: [callback], token_endpoint_auth_method: "none" },
    clientInformation: () => kept.client,
    saveClientInformation: (registered) => (kept.client = registered),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => (kept.verifier = verifier),
    redirectToAuthorization: (address) => (kept.address = address),
  };
  const transport = () => new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { authProvider });
  const first = transport();
  await assert.rejects(new Client(identity).connect(first), UnauthorizedError);
  await first.finishAuth((await visit(kept.address)).searchParams.get("code"));
  return { token: kept.tokens.access_token, transport };
}

async function answerTo(token, at = url) {
  const response = await fetch(`${at}/tools`, { headers: { authorization: `Bearer ${token}` } });
  return `${response.status} ${await response.text()}`;
}

for (const [alg, client] of [["RS256", { client_id: "desk" }], ["PS256"], ["ES256"], ["EdDSA"]]) {
  test(`the official client signs in, with ${alg}, and gets its team's skills`, async (t) => {
    provider.token.sign = { alg };
    const connected = new Client(identity);
    await connected.connect((await signIn(client)).transport());
    t.after(() => connected.close());
    const load = (name) => connected.callTool({ name: "skill_load", arguments: { name } });
    assert.ok((await load(teams.foreign)).isError);
    assert.ok(text(await load(greeting.name)).includes(greeting.body));
    const { user, subject, teams: own } = lastRecord();
    assert.deepEqual([user, subject, own], ["ann@example.com", "ann", ["deck"]]);
  });
}

test("a wrong audience, issuer, algorithm or time is refused, and so is someone in no group", async () => {
  const tokenWith = async (settings) => {
    provider.token = settings;
    return (await signIn()).token;
  };
  assert.match(await answerTo(await tokenWith({ audience: "https://other.example/mcp" })), /^401.*another audience/);
  assert.match(await answerTo(await tokenWith({ sign: { alg: "HS256", key: createSecretKey(randomBytes(32)) } })), /^401.*public key/);
  const brief = await tokenWith({ seconds: 1 });
  await sleep(1100);
  assert.match(await answerTo(brief), /^401.*expired/);

  // This host has the provider's keys, and expects another name.
  write(join(scratch, "keys.json"), await (await fetch(`${provider.issuer}/jwks`)).text());
  const other = await host(server, "--issuer", "https://other.example", "--audience", `${url}/mcp`, "--jwks", join(scratch, "keys.json"));
  assert.match(await answerTo(await tokenWith({}), other.url), /^401.*another issuer/);
  provider.visitor = "bob";
  assert.match(await answerTo(await tokenWith({})), /^403.*none of your groups/);
});

test("keys are fetched over TLS, from an issuer whose certificate is trusted", async (t) => {
  const { key, cert, authority } = certificate("issuer");
  const keys = await (await fetch(`${provider.issuer}/jwks`)).text();
  const issuer = `https://localhost:${await freePort()}`;
  const answer = (request, response) => response.end(request.url === "/keys" ? keys : JSON.stringify({ issuer, jwks_uri: `${issuer}/keys` }));
  const secure = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, answer).listen(new URL(issuer).port, "127.0.0.1");
  t.after(() => secure.close());
  await once(secure, "listening");
  const args = ["serve", "--http", "0", "--issuer", issuer, "--audience", "x"];
  await assert.rejects(promisify(execFile)(server, args, { env: {}, timeout: 20_000 }), /is not trusted.*SSL_CERT_FILE/);
  const [said] = await once(start(server, args, { SSL_CERT_FILE: authority }).stderr, "data");
  assert.match(await answerTo((await signIn()).token, String(said).match(/listening on (\S+);/)[1]), /^401.*another issuer/);
});

const pageAt = (t, address) => open(t, address, { alsoAt: provider.issuer });
const pressSignIn = (page) => page.getByRole("button", { name: "Sign in with 127.0.0.1" }).click();

test("the page signs in, comes back to its place, and keeps a form through an expiry", async (t) => {
  provider.token.seconds = 4;
  const page = await pageAt(t, `${url}/#/tools/${greeting.name}`);
  await page.getByRole("heading", { name: "Sign in" }).waitFor();
  assert.equal(await page.getByLabel("Your token").count(), 0);
  await picture(page, "sign-in");
  await pressSignIn(page);
  await page.getByText("signed in as ann@example.com · for deck").waitFor();
  assert.equal(page.url(), `${url}/#/tools/${greeting.name}`);
  await page.getByLabel("instruction").fill("Greet the pilot");
  provider.token = {};
  await sleep(4000);
  await page.getByRole("button", { name: "Call" }).click();
  await page.getByRole("alert").getByText(/has expired/).waitFor();
  await pressSignIn(page);
  assert.equal(await page.getByLabel("instruction").inputValue(), "Greet the pilot");
  await page.getByRole("button", { name: "Call" }).click();
  await page.locator("#result", { hasText: greeting.body }).waitFor();
  await page.getByRole("link", { name: "Connect an agent" }).click();
  assert.deepEqual(JSON.parse(await page.locator("#config").innerText()).mcpServers.port.oauth, { clientId: "desk", callbackPort: 33418 });
  await picture(page, "sign-in-connect");
});

test("the page says why a sign-in failed", async (t) => {
  const unregistered = await pageAt(t, (await host(server, "--issuer", provider.issuer, "--audience", "x")).url);
  await pressSignIn(unregistered);
  await unregistered.getByRole("alert").getByText(/pass --client-id/).waitFor();
  const page = await pageAt(t, `${url}/?code=x&state=y`);
  await page.getByRole("alert").getByText(/not begun in this tab/).waitFor();
  provider.visitor = undefined;
  await pressSignIn(page);
  await page.getByRole("alert").getByText("No <b>entry</b>").waitFor();
  provider.visitor = "bob";
  await pressSignIn(page);
  await page.getByRole("alert").getByText(/none of your groups/).waitFor();
  await picture(page, "sign-in-refused");
});

// These have a command for it.
for (const [client, command] of [["claude-code", "login"], ["codex", "login"], ["opencode", "auth"]]) {
  test(`${client} signs in by what install wrote, and loads a skill`, needsAgents, async () => {
    const agent = agents.find((it) => it.client === client);
    const workspace = new Workspace(agent, scratch);
    workspace.run(server, "install", client, "--scope", "user", "--name", serverName, "--url", url, "--client-id", "desk");
    // The agent opens the browser by this program.
    const opened = join(workspace.folder, "opened");
    write(join(workspace.folder, "bin/xdg-open"), `#!/bin/sh\necho "$1" >${opened}\n`);
    execFileSync("chmod", ["+x", join(workspace.folder, "bin/xdg-open")]);
    const launch = agent.launch({ url, serverName, cache: workspace.cache });
    const env = { ...workspace.env, ...launch.env, PATH: `${workspace.folder}/bin:${workspace.env.PATH}`, BROWSER: "xdg-open" };
    // `script` gives it the terminal that Claude Code asks for.
    const child = spawn("script", ["-qec", `'${launch.command[0]}' mcp ${command} ${serverName}`, "/dev/null"], { cwd: workspace.project, env, timeout: 60_000 });
    const ended = once(child, "close");
    let said = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (said += chunk));
    while (!existsSync(opened) && child.exitCode === null && !child.killed) await sleep(100);
    assert.ok(existsSync(opened), said);
    await fetch(await visit(readFileSync(opened, "utf8").trim()));
    assert.equal((await ended)[0], 0, said);
    const { results } = await workspace.converse(agent.prompt("Hello"), [agent.tool(serverName, "skill_load", { name: greeting.name })].values());
    assert.ok(results[0].includes(greeting.body), results[0]);
    assert.equal(lastRecord().user, "ann@example.com");
  });
}
