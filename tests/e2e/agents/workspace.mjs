// One agent in a temporary home and a fresh git repository, with nothing from the caller's environment.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { startModel } from "./model.mjs";

export const serverName = "team";

const timeout = 120_000;

export class Workspace {
  constructor(agent, parent) {
    this.agent = agent;
    this.cache = join(parent, "cache");
    this.folder = mkdtempSync(join(parent, `${agent.client}-`));
    this.home = join(this.folder, "home");
    this.project = join(this.folder, "project");
    const programs = [dirname(process.execPath), "/usr/bin", "/bin", ...(agent.programs ?? [])];
    this.env = { PATH: programs.join(":"), HOME: this.home, TMPDIR: join(this.folder, "tmp"), LANG: "C.UTF-8" };
    for (const folder of [this.home, this.project, this.env.TMPDIR]) mkdirSync(folder);
    for (const [path, content] of Object.entries(agent.settings)) {
      mkdirSync(dirname(join(this.home, path)), { recursive: true });
      writeFileSync(join(this.home, path), content);
    }
    this.run("git", "init", "--quiet");
  }

  run(program, ...args) {
    return execFileSync(program, args, { cwd: this.project, env: this.env, stdio: "pipe", encoding: "utf8" });
  }

  moveProject(name) {
    const moved = join(this.folder, name);
    renameSync(this.project, moved);
    this.project = moved;
  }

  // Returns the requests that the model received, and the result of each call that the script made.
  async converse(input, script = [].values()) {
    const model = await startModel(script);
    try {
      const { command, env } = this.agent.launch({ url: model.url, serverName, cache: this.cache });
      const child = spawn(command[0], [...command.slice(1), ...input], {
        cwd: this.project,
        env: { ...this.env, ...env },
        stdio: ["ignore", "pipe", "pipe"],
        timeout,
      });
      let said = "";
      for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (said += chunk));
      const [status, signal] = await once(child, "close");
      if (status !== 0 || model.requests.length === 0) {
        throw new Error(`${this.agent.client} ended with ${signal ?? status} after ${model.requests.length} requests:\n${said}`);
      }
      return { requests: model.requests, results: model.results };
    } finally {
      model.stop();
    }
  }
}
