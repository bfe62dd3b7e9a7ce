// Written by skillbake's `install opencode --hook`.
// It asks a skillbake server about each tool call, and stops the call unless the server lets it pass.

import { execFile } from "node:child_process";
import { resolve } from "node:path";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";

/** @type {{ words: string[], failure: string }} */
const hook = { words: [], failure: "" };

const deniedStatus = 2;
const timeout = 30_000;
// In a project, this file lies in .opencode/plugins.
const project = fileURLToPath(new URL("../..", import.meta.url));

/**
 * @param {string} written
 * @returns {string}
 */
function locate(written) {
  if (!written.startsWith("./")) return written;
  return resolve(project, written) + (process.platform === "win32" ? ".exe" : "");
}

/**
 * @param {{ cwd: string, tool_name: string, tool_input: unknown, tool_use_id: string }} call
 * @returns {Promise<void>}
 */
function judge(call) {
  const [program, ...args] = hook.words;
  return new Promise((pass, stop) => {
    const server = execFile(locate(program), args, { cwd: project, timeout, windowsHide: true }, (error, _output, said) => {
      if (!error) pass();
      else stop(new Error((error.code === deniedStatus && said.trim()) || hook.failure));
    });
    // A server that ends without reading is judged by its status.
    server.stdin?.on("error", () => {});
    server.stdin?.end(JSON.stringify(call));
  });
}

/** @param {{ directory: string }} session */
export const SkillbakePolicy = async ({ directory }) => ({
  /**
   * @param {{ tool: string, callID: string }} call
   * @param {{ args: unknown }} input
   */
  "tool.execute.before": ({ tool, callID }, { args }) => judge({ cwd: directory, tool_name: tool, tool_input: args, tool_use_id: callID }),
});
