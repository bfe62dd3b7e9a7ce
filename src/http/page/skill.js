// One skill: its facts, its governance status, and one of its files.

import { element, get, pathOf, request } from "./dom.js";

/**
 * @typedef {object} Skill
 * @property {string} name
 * @property {string} title
 * @property {string} description
 * @property {boolean} userOnly
 * @property {string} category
 * @property {string[]} tags
 * @property {string} digest
 * @property {string[]} dependencies
 * @property {string[]} dependants
 * @property {{path: string, size: number, digest: string}[]} files
 * @property {string | null} license
 * @property {string} profile
 * @property {string[]} rulesOff
 * @property {{rule: string, reason: string}[]} waivers
 */
/** @typedef {string | null | {open: keyof HTMLElementTagNameMap, target?: string, start?: number}} Step */

/**
 * @param {string} name
 * @param {string} path
 * @returns {Promise<Node[]>}
 */
export async function skillView(name, path) {
  /** @type {[Skill, Step[]]} */
  const [skill, steps] = await Promise.all([get(`api/skills/${pathOf(name)}`), get(`api/skills/${pathOf(name, path)}`)]);
  const skills = (/** @type {string[]} */ names) => names.map((other) => element("a", { href: `#/skills/${pathOf(other)}` }, other));
  const files = skill.files.map((file) => element("a", { href: `#/skills/${pathOf(name, file.path)}`, title: `${file.size} bytes, ${file.digest}` }, file.path));
  const exceptions = [...skill.rulesOff.map((rule) => `${rule} is off`), ...skill.waivers.map(({ rule, reason }) => `${rule} is waived (${reason})`)];
  /** @type {[string, (Node | string)[]][]} */
  const facts = [
    ["Governance", [`Passed the gate; profile: ${skill.profile}; ${exceptions.join("; ") || "no rule off, no waiver"}`]],
    ["Digest", [element("code", {}, skill.digest)]],
    ["Licence", [skill.license ?? "None stated"]],
    ["Topics", [[...new Set([skill.category, ...skill.tags])].filter(Boolean).join(", ") || "None"]],
    ["Depends on", skills(skill.dependencies)],
    ["Needed by", skills(skill.dependants)],
    ["Files", files],
  ];
  const rows = facts.filter(([, values]) => values.length).flatMap(([key, values]) => [element("dt", {}, key), element("dd", {}, ...values)]);
  const download = element("button", { type: "button" }, "Download its files");
  download.addEventListener("click", () => save(name));
  const tryIt = skill.userOnly ? " Only a user can invoke it." : element("a", { href: `#/tools/${pathOf(name)}` }, "Try it");
  return [
    element("h2", {}, skill.title),
    element("p", {}, skill.description, " ", tryIt),
    element("dl", {}, ...rows),
    download,
    render(steps, (target) => address(skill, path, target), path),
  ];
}

/**
 * @param {Step[]} steps
 * @param {(target: string) => string | undefined} link
 * @param {string} path
 * @returns {HTMLElement}
 */
function render(steps, link, path) {
  const article = element("article", { "aria-label": path });
  /** @type {HTMLElement} */
  let parent = article;
  for (const step of steps) {
    if (step === null) {
      parent = parent.parentElement ?? article;
    } else if (typeof step === "string") {
      parent.append(step);
    } else {
      const href = step.target === undefined ? undefined : link(step.target);
      const opened = step.open === "a" && !href ? element("span") : element(step.open, href ? { href, rel: "noreferrer" } : {});
      if (step.start) opened.setAttribute("start", String(step.start));
      parent = parent.appendChild(opened);
    }
  }
  return article;
}

/**
 * Where a link may lead: to the web, or to a file of this skill. Any other stays plain text.
 * @param {Skill} skill
 * @param {string} from
 * @param {string} target
 * @returns {string | undefined}
 */
function address(skill, from, target) {
  if (/^https?:\/\//i.test(target)) return target;
  const url = URL.parse(target, `file:///${pathOf(from)}`);
  const file = skill.files.find(({ path }) => url?.protocol === "file:" && new URL(`file:///${pathOf(path)}`).pathname === url.pathname);
  return file && `#/skills/${pathOf(skill.name, file.path)}`;
}

/**
 * A plain link would not carry the token.
 * @param {string} name
 * @returns {Promise<void>}
 */
async function save(name) {
  const response = await request(`skills/${pathOf(name)}/archive`);
  if (!response.ok) throw new Error((await response.json()).error);
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: `${name}.tar.gz` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
