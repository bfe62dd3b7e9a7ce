// The five coding agents, by the names that `install` knows them by.
//
// `settings` are the files that a home starts with, and `launch` gives the command and its environment.
// `programs` are folders for its PATH.
// `tool` and `shell` give the call that a model makes, and so does `call`, where a tool's full name is not all it takes.
// `prompt` and `slashCommand` give a user's input, as arguments.

import { machine } from "node:os";
import { join } from "node:path";

const key = "made-up";
const platform = `${process.platform}-${process.arch}`;

// Two of the packages put their command in place with an install script, so their native programs are named here.
const installed = (path) => join(import.meta.dirname, "node_modules", path);

const claudeCode = {
  client: "claude-code",
  settings: {},
  launch: ({ url, serverName }) => ({
    command: [installed(`@anthropic-ai/claude-code-${platform}/claude`), "--permission-mode", "acceptEdits", "--allowedTools", `mcp__${serverName},Bash,Skill`],
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: key,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
    },
  }),
  prompt: (words) => ["-p", words],
  slashCommand: (server, skill, words) => ["-p", `/mcp__${server}__${skill} ${words}`.trim()],
  tool: (server, name, input) => ({ name: `mcp__${server}__${name}`, input }),
  shell: (command) => ({ name: "Bash", input: { command } }),
};

// Codex's default model has one tool, which runs JavaScript that calls the others.
const codex = {
  client: "codex",
  settings: { ".codex/config.toml": "check_for_update_on_startup = false\n\n[analytics]\nenabled = false\n" },
  launch: ({ url }) => ({
    command: [
      installed(".bin/codex"),
      "exec",
      "--dangerously-bypass-hook-trust",
      "--trust",
      ...["--sandbox", "danger-full-access"],
      ...["--config", "model_provider=scripted"],
      ...["--config", `model_providers.scripted={ name = "scripted", base_url = "${url}/v1", env_key = "SCRIPTED_KEY", wire_api = "responses" }`],
    ],
    env: { SCRIPTED_KEY: key },
  }),
  prompt: (words) => [words],
  call: (name, input) => ({ name: "exec", input: `text((await tools.${name}(${JSON.stringify(input)})).content[0].text)` }),
  tool: (server, name, input) => codex.call(`mcp__${server}__${name}`.replaceAll("-", "_"), input),
  shell: (cmd) => ({ name: "exec", input: `text(await tools.exec_command(${JSON.stringify({ cmd })}))` }),
};

const gemini = {
  client: "gemini",
  settings: {
    ".gemini/settings.json": JSON.stringify({
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: "gemini-api-key" } },
      telemetry: { enabled: false },
    }),
  },
  launch: ({ url }) => ({
    command: [installed(".bin/gemini"), "--model", "gemini-2.5-pro", "--approval-mode", "yolo"],
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: key, GEMINI_CLI_TRUST_WORKSPACE: "true", GEMINI_CLI_NO_RELAUNCH: "true" },
  }),
  prompt: (words) => ["-p", words],
  slashCommand: (server, skill, words) => ["-p", `/${skill} ${words}`.trim()],
  tool: (server, name, input) => ({ name: `mcp_${server}_${name}`, input }),
  shell: (command) => ({ name: "run_shell_command", input: { command } }),
};

// opencode lists a skill's files with ripgrep, which it would download. Codex's package has one.
const ripgrepFolder = installed(`@openai/codex-${platform}/vendor/${machine()}-unknown-linux-musl/codex-path`);

const opencode = {
  client: "opencode",
  programs: [ripgrepFolder],
  settings: {},
  launch: ({ url }) => ({
    command: [installed(`opencode-${platform}/bin/opencode`), "run"],
    env: {
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        autoupdate: false,
        share: "disabled",
        model: "scripted/model",
        provider: { scripted: { npm: "@ai-sdk/openai-compatible", options: { baseURL: `${url}/v1`, apiKey: key }, models: { model: {} } } },
      }),
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      npm_config_offline: "true",
    },
  }),
  prompt: (words) => [words],
  // A word for each argument, because opencode puts quotes around an argument that has a space.
  slashCommand: (server, skill, words) => ["--command", `${server}:${skill}`, ...words.split(" ").filter(Boolean)],
  tool: (server, name, input) => ({ name: `${server}_${name}`, input }),
  shell: (command) => ({ name: "bash", input: { command, description: "A test" } }),
};

const copilot = {
  client: "copilot",
  settings: {},
  launch: ({ url, cache }) => ({
    command: [installed(`@github/copilot-${platform}/copilot`), "--trust-folder", "--allow-all-tools"],
    env: {
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: key,
      COPILOT_MODEL: "gpt-4.1",
      COPILOT_AUTO_UPDATE: "false",
      COPILOT_OFFLINE: "true",
      // It would otherwise unpack 240 MB into every home.
      COPILOT_PKG_CACHE_HOME: cache,
    },
  }),
  prompt: (words) => ["-p", words],
  tool: (server, name, input) => ({ name: `${server}-${name}`, input }),
  shell: (command) => ({ name: "bash", input: { command, description: "A test" } }),
};

export const agents = [claudeCode, codex, gemini, opencode, copilot];

// The call by which a model loads a skill that was synced into its project.
export function nativeLoad(agent, name) {
  return {
    "claude-code": { name: "Skill", input: { skill: name } },
    gemini: { name: "activate_skill", input: { name } },
    copilot: { name: "skill", input: { skill: name } },
    opencode: { name: "skill", input: { name } },
    codex: agent.shell(`cat .agents/skills/${name}/SKILL.md`),
  }[agent.client];
}

export function suggestionsIn(value) {
  if (typeof value === "string") return value.match(/These skills may fit this prompt.*\n.*/g) ?? [];
  return Object.values(value ?? {}).flatMap(suggestionsIn);
}

// The call that the first suggestion in a request states.
export function suggestedCall(agent, request) {
  const [suggestion = ""] = suggestionsIn(request);
  const [, name, input] = suggestion.match(/It loads by the tool (\S+) with (\{.*\})/) ?? [];
  const [, file] = suggestion.match(/It loads by reading (".*")/) ?? [];
  if (name) return agent.call?.(name, JSON.parse(input)) ?? { name, input: JSON.parse(input) };
  return file && agent.shell(`cat ${file}`);
}
