// Importing this runs the program again in a network namespace that has only loopback.
// It must be the first import, since the outer process ends here.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";

import { skipIf } from "../needs.mjs";

function reasonToSkip() {
  if (process.platform !== "linux") return "only Linux has network namespaces";
  if (!existsSync(join(import.meta.dirname, "node_modules"))) return "the packages of tests/e2e/agents/package.json are not installed";
  return false;
}

export const needsAgents = skipIf(reasonToSkip());

if (!needsAgents.skip) {
  if (!process.env.SKILLBAKE_ONLY_LOOPBACK) {
    const namespaces = process.getuid() === 0 ? "-n" : "-rn";
    const again = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
    const { status, error } = spawnSync("unshare", [namespaces, "sh", "-c", 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', "sh", ...again], {
      stdio: "inherit",
      env: { ...process.env, SKILLBAKE_ONLY_LOOPBACK: "1" },
    });
    if (error) throw error;
    process.exit(status ?? 1);
  }
  const interfaces = Object.keys(networkInterfaces()).join(", ");
  if (interfaces !== "lo") throw new Error(`the agents must have only loopback, and these interfaces are up: ${interfaces}`);
}
