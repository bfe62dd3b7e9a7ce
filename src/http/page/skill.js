// One skill: its facts, its governance status, and one of its files.

import { element, folded, linkTo, pathOf, wording } from "./dom.js";
import { fileView } from "./file.js";
import { governanceRows } from "./governance.js";
import { archive, ask } from "./server.js";

/**
 * @typedef {object} Skill
 * @property {string} name
 * @property {string} title
 * @property {string} description
 * @property {string} version
 * @property {string} plugin
 * @property {boolean} userOnly
 * @property {string} category
 * @property {string[]} tags
 * @property {string} digest
 * @property {string[]} dependencies
 * @property {string[]} dependants
 * @property {string[]} neighbours
 * @property {{path: string, size: number, digest: string}[]} files
 * @property {import("./governance.js").Governance} governance
 */

/**
 * @param {string} name
 * @param {string} opened the file that the address names, if any
 * @param {URLSearchParams} parameters
 * @returns {Promise<Node[]>}
 */
export async function skillView(name, opened, parameters) {
  const path = opened || "SKILL.md";
  const form = ["source", "original"].filter((key) => parameters.has(key)).join("&");
  /** @type {[Skill, import("./file.js").Content]} */
  const [skill, content] = await Promise.all([ask(`api/skills/${pathOf(name)}`), ask(`api/skills/${pathOf(name, path)}${form && "?"}${form}`)]);
  const { heading, article } = fileView(name, path, content, parameters);
  if (opened && !article.querySelector(".wanted")) heading.classList.add("wanted");
  const rows = facts(skill, path).filter(([, values]) => values.length);
  const tryIt = skill.userOnly ? "Only a user can invoke it." : element("a", { href: linkTo(`tools/${pathOf(name)}`) }, "Try it");
  return [
    element("h2", {}, skill.title),
    element("p", {}, skill.description, " ", tryIt),
    element("dl", {}, ...rows.flatMap(([key, values]) => [element("dt", {}, key), element("dd", {}, ...values)])),
    downloadButton(skill.name),
    heading,
    article,
  ];
}

/**
 * @param {Skill} skill
 * @param {string} shown the path of the file that is shown
 * @returns {[string, (Node | string)[]][]}
 */
function facts(skill, shown) {
  const { governance } = skill;
  const skills = (/** @type {string[]} */ names) => folded(names.map((other) => element("a", { href: linkTo(`skills/${pathOf(other)}`) }, other)));
  const files = skill.files.map(({ path, size, digest }) => {
    const made = element("a", { href: linkTo(`skills/${pathOf(skill.name, path)}`), title: `${size} bytes, ${digest}` }, path);
    if (path === shown) made.setAttribute("aria-current", "true");
    return made;
  });
  const origin = governance.origin ?? (governance.isInLowerLayer ? "A lower layer of this library" : "This library");
  return [
    ...governanceRows(skill.name, governance),
    ["Version", [skill.version || "None stated"]],
    ["Origin", [origin, skill.plugin && `, plugin ${skill.plugin}`]],
    ["Digest", [element("code", {}, skill.digest)]],
    ["Licence", [governance.license ?? "None stated"]],
    ["Topics", [[...new Set([skill.category, ...skill.tags])].filter(Boolean).join(", ") || "None"]],
    ["Depends on", skills(skill.dependencies)],
    ["Needed by", skills(skill.dependants)],
    ["Similar", skills(skill.neighbours)],
    ["Files", folded(files)],
  ];
}

/**
 * A plain link would not carry the token.
 * @param {string} name
 * @returns {HTMLElement}
 */
function downloadButton(name) {
  const button = element("button", { type: "button" }, "Download its files");
  const said = element("span", { role: "status" });
  button.addEventListener("click", async () => {
    said.className = "quiet";
    said.textContent = " Downloading…";
    try {
      const href = URL.createObjectURL(await archive(`skills/${pathOf(name)}/archive`));
      element("a", { href, download: `${name}.tar.gz` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      said.textContent = "";
    } catch (error) {
      said.className = "bad";
      said.textContent = ` ${wording(error)}`;
    }
  });
  return element("p", { class: "action" }, button, said);
}
