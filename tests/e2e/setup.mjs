// What the end-to-end tests share: built servers, the official clients, and hosts on loopback.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { after } from "node:test";

export const root = resolve(import.meta.dirname, "../..");
export const corpus = process.env.SKILLBAKE_CORPUS;
export const needsCorpus = { skip: !corpus && "SKILLBAKE_CORPUS is not set" };
export const scratch = mkdtempSync(join(tmpdir(), "skillbake-e2e-"));
export const identity = { name: "e2e", version: "1" };

const children = [];
after(() => {
  for (const child of children) child.kill();
  rmSync(scratch, { recursive: true, force: true });
});

let built = 0;
export function build(library, ...flags) {
  const server = join(scratch, String(built++), "server");
  execFileSync("skillbake", ["build", library, "-o", server, ...flags], { stdio: "pipe" });
  return server;
}

export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export function start(program, args, env = process.env) {
  const child = spawn(program, args, { env, stdio: ["ignore", "ignore", "pipe"] });
  children.push(child);
  return child;
}

export async function host(server, ...flags) {
  const child = start(server, ["serve", ...(flags.includes("--http") ? [] : ["--http", "0"]), ...flags]);
  let said = "";
  const url = await new Promise((done, fail) => {
    child.stderr.on("data", (chunk) => {
      said += chunk;
      if (said.includes(";")) done(said.match(/http:\S+(?=;)/)?.[0]);
    });
    child.on("exit", () => fail(new Error(said)));
  });
  return { child, url };
}

export async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

// The files of a new authority, and of a certificate that it has signed for `localhost`.
export function certificate(name) {
  const [authority, signer, cert, key] = ["ca", "ca-key", "cert", "key"].map((part) => join(scratch, `${name}-${part}.pem`));
  const request = (...args) => execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...args], { stdio: "pipe" });
  request("-subj", "/CN=authority", "-keyout", signer, "-out", authority);
  const extensions = ["-addext", "subjectAltName=DNS:localhost", "-addext", "basicConstraints=CA:FALSE"];
  request("-subj", "/CN=localhost", ...extensions, "-CA", authority, "-CAkey", signer, "-keyout", key, "-out", cert);
  return { authority, cert, key };
}

export function text(result) {
  if (result.isError) throw new Error(result.content[0].text);
  return result.content[0].text;
}
