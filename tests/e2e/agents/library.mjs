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

// Its name comes last, so a client that lists only some skills leaves it out.
export const mooring = {
  name: "yacht-mooring",
  description: "Moors a yacht at the quay with bollards, hawsers and fenders. Use when a yacht must be made fast.",
  body: "Double the stern line before the ebb.",
  prompt: "How do I moor this yacht at the quay, with hawsers and fenders?",
};

function writeSkill(folder, name, description, body) {
  write(join(folder, name, "SKILL.md"), `---\nname: ${name}\ndescription: ${description}\n---\n\n${body}\n`);
}

// 963 skills, of which all but two are recipes.
export function writeLargeLibrary(folder) {
  const foods = `apple barley carrot celery cherry fennel garlic ginger hazelnut leek lemon lentil mango melon millet mushroom
    olive onion papaya parsnip peach pepper plum potato pumpkin quince radish rhubarb spinach tomato turnip`.split(/\s+/);
  for (const main of foods) {
    for (const side of foods) {
      writeSkill(folder, `recipe-${main}-${side}`, `Cooks ${main} with ${side}. Use when a guest orders ${main} and ${side}.`, `Simmer the ${main}, then add ${side}.`);
    }
  }
  writeSkill(folder, greeting.name, "Greets a visitor. Use when a ship arrives.", greeting.body);
  writeSkill(folder, mooring.name, mooring.description, mooring.body);
  return folder;
}

export function writeLibrary(folder) {
  const skill = (...parts) => writeSkill(folder, ...parts);
  // opencode reads a dollar sign before a digit as a placeholder, which can take words from the user's sentence.
  skill(greeting.name, "Greets a visitor. Use when a ship arrives.", `${greeting.body}\n\nA berth costs $5.`);
  skill("long-guide", "A long guide in Chinese. Use when every line matters.", longLines.join("\n"));
  write(join(folder, "skillbake.toml"), config);
  return folder;
}

export const teams = {
  prompt: "Greet the visitor as the ship arrives, and moor the yacht at the quay with hawsers and fenders",
  unsuggested: "knot-tying",
  userOnly: "scuttle-hulk",
  foreign: "payroll-ledger",
};

// Three teams. In the plugin of `deck`, the greeting is native, and the mooring is served since it has a dependency.
export function writeTeamLibrary(folder) {
  writeSkill(folder, greeting.name, "Greets a visitor. Use when a ship arrives.", greeting.body);
  writeSkill(folder, mooring.name, `${mooring.description}\ndepends-on: [${teams.unsuggested}]`, mooring.body);
  writeSkill(folder, teams.unsuggested, "Ties a bowline or a hitch. Use when rope must hold.", "Dress the knot.");
  writeSkill(folder, teams.userOnly, "Sinks an old hulk.\ndisable-model-invocation: true", "Open the seacocks.");
  writeSkill(folder, teams.foreign, "Pays the crew. Use at the month's end.", "Count the shillings.");
  writeSkill(folder, "fish-stew", "Cooks a stew. Use at noon.", "Simmer it.");
  const tables = Object.entries({ deck: [greeting.name, mooring.name, teams.userOnly], galley: ["fish-stew"], office: [teams.foreign] });
  const chosen = tables.map(([team, skills]) => `[team.${team}]\nskills = ${JSON.stringify(skills)}\n`);
  write(join(folder, "skillbake.toml"), `profile = "standard"\n[server]\nname = "port"\n${chosen.join("")}${config}`);
  return folder;
}
