// What the end-to-end tests share: built servers, the official clients, and hosts on loopback.

import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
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

export function start(program, args) {
  const child = spawn(program, args, { stdio: ["ignore", "ignore", "pipe"] });
  children.push(child);
  return child;
}

export async function host(server, ...flags) {
  const child = start(server, ["serve", "--http", "0", ...flags]);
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

export function text(result) {
  if (result.isError) throw new Error(result.content[0].text);
  return result.content[0].text;
}
