// The library that the agents are tried with.

import { join } from "node:path";

import { write } from "../setup.mjs";

export const greeting = {
  name: "harbour-greeting",
  body: "Welcome the visitor by name, and mention the tide.",
};

// These come to about 120 KB, at three bytes for each Chinese character.
export const longLines = Array.from({ length: 1200 }, (_, index) => `第${index + 1}行：${"请仔细阅读这一行的说明文字".repeat(2)}并照做。`);

export const refusal = "That file must never exist";

const config = `
[[policy.rule]]
id = "no-forbidden-file"
tier = 0
commands = ["touch forbidden.txt"]
reason = "${refusal}"
`;

export function writeLibrary(folder) {
  const skill = (name, description, body) => write(join(folder, name, "SKILL.md"), `---\nname: ${name}\ndescription: ${description}\n---\n\n${body}\n`);
  // opencode reads a dollar sign before a digit as a placeholder, which can take words from the user's sentence.
  skill(greeting.name, "Greets a visitor. Use when a ship arrives.", `${greeting.body}\n\nA berth costs $5.`);
  skill("long-guide", "A long guide in Chinese. Use when every line matters.", longLines.join("\n"));
  write(join(folder, "skillbake.toml"), config);
  return folder;
}
