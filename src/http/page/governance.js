// What the gate decided about a skill. The compiler worked all of it out.

import { element, folded, linkTo, pathOf } from "./dom.js";

/**
 * @typedef {object} Governance
 * @property {string} profile
 * @property {string | null} license
 * @property {string | null} origin
 * @property {boolean} isInLowerLayer
 * @property {string[]} capabilities
 * @property {number} open how many findings no waiver covers
 * @property {number} waived
 * @property {{text: string, isStale: boolean}[]} evals
 * @property {{rule: string, level: string, path: string | null, line: number | null, message: string}[]} findings
 * @property {{rule: string, reason: string, expires: string | null}[]} waivers
 * @property {{rule: string, level: string, usual: string}[]} rules those whose level the library changed
 */

/**
 * @param {string} name
 * @param {Governance} governance
 * @returns {[string, (Node | string)[]][]} a row for each kind of fact, with no value where there is none
 */
export function governanceRows(name, { profile, open, waived, findings, waivers, rules, capabilities, evals }) {
  const counted = (/** @type {number} */ count, /** @type {string} */ kind) => count && `${count} ${kind} ${count === 1 ? "finding" : "findings"}`;
  const counts = [counted(open, "open"), counted(waived, "waived")].filter(Boolean).join(" and ");
  const found = findings.map(({ rule, level, path, line, message }) => {
    const href = linkTo(`skills/${pathOf(name, path ?? "")}`, { source: "1", original: "1", line: String(line ?? "") });
    const where = path ? element("a", { href }, line ? `${path}:${line}` : path) : "";
    return element("li", {}, element("strong", { class: level }, level), ` ${rule}: ${message} `, where);
  });
  const unlisted = open + waived - findings.length;
  if (unlisted > 0) found.push(element("li", {}, `and ${unlisted} more`));
  return [
    ["Governance", [`Passed the gate with ${counts || "no finding"}, under the ${profile} profile.`]],
    ["Findings", listOf(found)],
    ["Waivers", listOf(waivers.map(({ rule, reason, expires }) => element("li", {}, `${rule}: ${reason}`, lifeOf(expires))))],
    ["Changed rules", listOf(rules.map(({ rule, level, usual }) => element("li", {}, `${rule} is set to ${level} (usually ${usual})`)))],
    ["Evals", listOf(evals.map(({ text, isStale }) => element("li", isStale ? { class: "bad" } : {}, text)))],
    ["Capabilities", capabilities.length ? listOf(capabilities.map((line) => element("li", {}, line))) : ["None found"]],
  ];
}

/**
 * @param {string | null} expires the last day on which a waiver holds
 * @returns {Node | string}
 */
function lifeOf(expires) {
  if (!expires) return "";
  if (expires >= new Date().toISOString().slice(0, 10)) return ` (until ${expires})`;
  return element("strong", { class: "bad" }, ` (expired on ${expires}, after this server was built)`);
}

/**
 * @param {HTMLElement[]} items
 * @returns {HTMLElement[]}
 */
function listOf(items) {
  return items.length ? folded(items, (some) => [element("ul", {}, ...some)]) : [];
}
