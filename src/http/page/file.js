// One file of a skill, rendered or as its source.

import { element, linkTo, pathOf } from "./dom.js";

/** @typedef {{open: keyof HTMLElementTagNameMap, target?: string, file?: [string, string] | null, start?: number}} Opening */
/** @typedef {string | null | Opening} Step */
/** @typedef {{isMarkdown?: boolean, isCut?: boolean, isOriginal?: boolean, steps?: Step[], source?: string}} Content */

/** Characters that a browser draws as nothing, apart from line ends, tabs and those that join an emoji. */
const INVISIBLE = /((?![\n\r\t]|\u200d|\ufe0f)[\p{C}\p{Default_Ignorable_Code_Point}])/u;
/** One text is split into at most so many parts. Invisible characters after those are not marked. */
const MAX_PARTS = 2000;

/**
 * @param {string} name
 * @param {string} path
 * @param {Content} content
 * @param {URLSearchParams} parameters `line` or `at` name the part to scroll to
 * @returns {{heading: HTMLElement, article: HTMLElement}}
 */
export function fileView(name, path, { isMarkdown, isCut, isOriginal, steps, source }, parameters) {
  const article = element("article", { "aria-label": path });
  if (steps) render(steps, article);
  else if (source === undefined) article.append(element("p", {}, "This file is not text. It is among the files that you can download."));
  else article.append(numbered(source, Number(parameters.get("line"))));
  if (isCut) article.append(element("p", { class: "bad" }, "The file goes on. Download it to read the rest."));
  if (isOriginal) article.prepend(element("p", { class: "quiet" }, "This is the file as its author wrote it. A model gets it with its frontmatter and its encoding made plain."));
  if (article.querySelector("mark")) {
    article.prepend(element("p", { class: "quiet" }, "A model reads the ", element("mark", {}, "marked text"), ", which a usual preview hides."));
  }
  const anchor = parameters.get("at");
  if (anchor) headingOf(article, anchor)?.classList.add("wanted");
  const href = linkTo(`skills/${pathOf(name, path)}`, { source: steps ? "1" : "" });
  const other = isMarkdown ? element("a", { href }, steps ? "View source" : "View rendered") : "";
  return { heading: element("div", { class: "file" }, element("h3", {}, path), other), article };
}

/**
 * @param {Step[]} steps
 * @param {HTMLElement} article
 * @returns {void}
 */
function render(steps, article) {
  let parent = article;
  for (const step of steps) {
    if (step === null) {
      const { target } = parent.dataset;
      // A model reads where a link leads, and so should a reviewer.
      if (target && target !== parent.textContent) parent.after(element("span", { class: "quiet" }, " (", ...revealed(target), ")"));
      parent = parent.parentElement ?? article;
    } else if (typeof step === "string") {
      parent.append(...revealed(step));
    } else {
      parent = parent.appendChild(step.open === "a" ? link(step) : element(step.open, step.start === undefined ? {} : { start: String(step.start) }));
    }
  }
}

/**
 * A link may lead to the web, or to a file of the library. Any other stays plain text.
 * @param {Opening} step
 * @returns {HTMLElement}
 */
function link({ target = "", file }) {
  if (/^https?:\/\//i.test(target)) return element("a", { href: target, rel: "noreferrer", "data-target": target });
  if (!file) return element("span", { "data-target": target });
  const [, anchor = ""] = target.split("#");
  const made = element("a", { href: linkTo(`skills/${pathOf(...file)}`, { at: anchor }), "data-target": target });
  // A link to where the address is already fires no event.
  made.addEventListener("click", () => made.hash === location.hash && document.querySelector(".wanted")?.scrollIntoView());
  return made;
}

/**
 * @param {HTMLElement} article
 * @param {string} anchor as GitHub makes it of a heading, with a number after a repeated one
 * @returns {Element | undefined}
 */
function headingOf(article, anchor) {
  const wanted = new URLSearchParams(`at=${anchor}`).get("at")?.toLowerCase();
  /** @type {Map<string, number>} */
  const seen = new Map();
  return [...article.querySelectorAll("h3, h4, h5, h6")].find((heading) => {
    const slug = (heading.textContent ?? "").trim().toLowerCase().replace(/[^\p{L}\p{M}\p{N} _-]/gu, "").replaceAll(" ", "-");
    const earlier = seen.get(slug) ?? 0;
    seen.set(slug, earlier + 1);
    return (earlier ? `${slug}-${earlier}` : slug) === wanted;
  });
}

/**
 * @param {string} source
 * @param {number} wanted a line's number
 * @returns {HTMLElement}
 */
function numbered(source, wanted) {
  const block = element("pre", { class: "source" });
  source.split(/(?<=\n)/).forEach((line, at) => block.append(element("span", at + 1 === wanted ? { class: "wanted" } : {}, ...revealed(line))));
  return block;
}

/**
 * @param {string} text
 * @returns {(Node | string)[]} the text, with each invisible character's code in its place
 */
function revealed(text) {
  const parts = text.split(INVISIBLE, MAX_PARTS);
  const rest = text.slice(parts.join("").length);
  const code = (/** @type {string} */ character) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
  return [...parts.map((part, at) => (at % 2 ? element("mark", {}, code(part)) : part)), rest];
}
