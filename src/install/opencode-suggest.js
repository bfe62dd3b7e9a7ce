// Written by skillbake's `install opencode` or `sync opencode`.
// It asks a skillbake server which skills fit each prompt, and adds the answer, if any, for the model.
// It also tells the server when a skill is loaded, for its audit log.

import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";

/** @typedef {{ id: string, sessionID: string, messageID: string, type: string, text?: string, synthetic?: boolean }} Part */

/** @type {string[]} */
const words = [];

const timeout = 5000;
// In a project, this file lies in .opencode/plugins.
const project = fileURLToPath(new URL("../..", import.meta.url));

/**
 * @param {object} event
 * @param {string} directory
 * @returns {Promise<string>}
 */
function ask(event, directory) {
  const [written, ...args] = words;
  const program = written.startsWith("./") ? resolve(project, written) + (process.platform === "win32" ? ".exe" : "") : written;
  const cwd = args[args.indexOf("--scope") + 1] === "project" ? project : directory;
  return new Promise((answer) => {
    const server = execFile(program, args, { cwd, timeout, windowsHide: true }, (error, output) => answer(error ? "" : output.trim()));
    server.stdin?.on("error", () => {});
    server.stdin?.end(JSON.stringify(event));
  });
}

/** @param {{ directory: string }} session */
export const SkillbakeSuggest = async ({ directory }) => {
  // A slash command arrives as the text that it stands for, so its session is noted beforehand.
  const commanded = new Set();
  return {
    /** @param {{ sessionID: string }} command */
    "command.execute.before": async ({ sessionID }) => void commanded.add(sessionID),
    /**
     * @param {{ tool: string, callID: string }} call
     * @param {{ args: unknown }} input
     */
    "tool.execute.before": async ({ tool, callID }, { args }) => {
      if (tool === "skill") await ask({ cwd: directory, tool_name: tool, tool_input: args, tool_use_id: callID }, directory).catch(() => "");
    },
    /**
     * @param {{ sessionID: string }} input
     * @param {{ parts: Part[] }} output
     */
    "chat.message": async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (commanded.delete(sessionID) || typed.length === 0) return;
      const text = await ask({ prompt: typed.map((part) => part.text).join("\n") }, directory).catch(() => "");
      if (!text) return;
      // Parts are kept in the order of their ids.
      const id = parts[parts.length - 1].id + randomUUID().slice(0, 8);
      parts.push({ id, sessionID, messageID: typed[0].messageID, type: "text", text, synthetic: true });
    },
  };
};
