// The frame of the page: search, the routes in the address's fragment, and signing in.

import { Unauthorized, byId, element, get, pathOf } from "./dom.js";
import { skillView } from "./skill.js";
import { toolView, usageView } from "./tools.js";

/** @typedef {{name: string, version: string, digest: string, skills: number, agent: string | null, categories: string[]}} Library */
/** @typedef {{total: number, skills: {name: string, description: string, isAgent: boolean}[]}} Hits */

const main = byId("main");
const aside = /** @type {HTMLElement} */ (document.querySelector("aside"));
const query = /** @type {HTMLInputElement} */ (byId("query"));
const category = /** @type {HTMLSelectElement} */ (byId("category"));
// A slow answer must not replace a later one.
const latest = { search: 0, route: 0 };
/** @type {Library | undefined} */
let library;

/** @returns {Promise<void>} */
async function search() {
  const turn = ++latest.search;
  /** @type {Hits} */
  const hits = await get(`api/skills?${new URLSearchParams({ q: query.value, category: category.value })}`);
  if (turn !== latest.search) return;
  const shown = hits.skills.length < hits.total ? `, of which the first ${hits.skills.length} are shown` : "";
  byId("count").textContent = hits.total ? `${hits.total} found${shown}` : "Nothing matches. Try other words.";
  const items = hits.skills.map(({ name, description, isAgent }) => {
    const about = element("span", { class: "quiet" }, description);
    return element("li", {}, element("a", { href: `#/skills/${pathOf(name)}` }, isAgent ? `${name} (agent)` : name, about));
  });
  byId("hits").replaceChildren(...items);
  markCurrent();
}

/** @returns {void} */
function markCurrent() {
  for (const link of document.querySelectorAll("nav a, #hits a")) {
    const isCurrent = `${location.hash || "#/skills"}/`.startsWith(`${link.getAttribute("href")}/`);
    if (isCurrent) link.setAttribute("aria-current", "page");
    else link.removeAttribute("aria-current");
  }
}

/** @returns {Promise<void>} */
async function route() {
  const turn = ++latest.route;
  const [section, name, ...path] = location.hash.slice(2).split("/").map(decodeURIComponent);
  const isSkills = section !== "tools" && section !== "usage";
  let view;
  if (section === "tools") view = await toolView(name);
  else if (section === "usage") view = await usageView();
  else view = name ? await skillView(name, path.join("/") || "SKILL.md") : welcome();
  if (turn !== latest.route) return;
  aside.hidden = !isSkills;
  document.body.className = isSkills && !name ? "browsing" : "reading";
  main.replaceChildren(...view);
  markCurrent();
  if (turn > 1) {
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

/** @returns {Node[]} */
function welcome() {
  return [
    element("h2", {}, "Connect an agent"),
    element("p", {}, "Give your MCP client this address, or pick a skill to read it."),
    element("pre", {}, new URL("mcp", location.href).href),
    element("p", { class: "quiet" }, "This library's digest is ", element("code", {}, library?.digest ?? "")),
  ];
}

/** @returns {Promise<void>} */
async function start() {
  /** @type {Library} */
  const about = await get("api/library");
  library = about;
  document.title = byId("name").textContent = about.name;
  byId("about").textContent = `${about.version} · ${about.skills} skills${about.agent ? ` · as ${about.agent}` : ""}`;
  category.length = 1;
  category.append(...about.categories.map((name) => element("option", { value: name }, name)));
  await Promise.all([search(), route()]);
}

/**
 * @param {unknown} error
 * @returns {void}
 */
function fail(error) {
  document.body.className = "reading";
  if (!(error instanceof Unauthorized)) {
    main.replaceChildren(element("p", { class: "bad", role: "alert" }, error instanceof Error ? error.message : String(error)));
    return;
  }
  const token = element("input", { id: "token", type: "password", autocomplete: "off", required: "", pattern: " *[!-~]+ *" });
  const wrong = sessionStorage.getItem("token") ? [element("p", { class: "bad", role: "alert" }, "That token was refused.")] : [];
  const form = element("form", {}, element("label", { for: "token" }, "Your token"), token, ...wrong, element("button", {}, "Sign in"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    sessionStorage.setItem("token", token.value.trim());
    start().catch(fail);
  });
  aside.hidden = true;
  main.replaceChildren(element("h2", {}, "Sign in"), form);
  token.focus();
}

query.addEventListener("input", () => search().catch(fail));
category.addEventListener("change", () => search().catch(fail));
query.addEventListener("keydown", (event) => {
  if (event.key === "Enter") search().then(() => byId("hits").querySelector("a")?.click(), fail);
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || (event.target instanceof Element && event.target.matches("input, textarea, select"))) return;
  event.preventDefault();
  query.focus();
});
addEventListener("hashchange", () => route().catch(fail));
addEventListener("unhandledrejection", (event) => fail(event.reason));
start().catch(fail);
