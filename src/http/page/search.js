// The list of skills beside the content. Its query and category are kept in the address.

import { byId, element, linkTo, pathOf, place, stayAt } from "./dom.js";
import { ask } from "./server.js";

/** @typedef {{total: number, isClose: boolean, skills: {name: string, description: string, isAgent: boolean}[]}} Hits */

const query = /** @type {HTMLInputElement} */ (byId("query"));
const category = /** @type {HTMLSelectElement} */ (byId("category"));
const list = byId("hits");
// A slow answer must not replace a later one.
let latest = 0;
/** @type {string | undefined} the search that the list shows */
let listed;

/**
 * @param {string[]} categories
 * @returns {void}
 */
export function resetSearch(categories) {
  category.length = 1;
  category.append(...categories.map((name) => element("option", { value: name }, name)));
  list.replaceChildren();
  listed = undefined;
}

/**
 * Makes the list show what the address asks for.
 * @returns {Promise<void>}
 */
export async function showSearch() {
  const { parameters } = place();
  query.value = parameters.get("q") ?? "";
  category.value = parameters.get("category") ?? "";
  keepSearchInLinks();
  if (listed !== linkTo("")) await load(0);
  markCurrent();
}

/**
 * A link that was made before the last search would undo it.
 * @returns {void}
 */
export function keepSearchInLinks() {
  for (const link of document.querySelectorAll('a[href^="#/"]')) {
    const { path, parameters } = place(link.getAttribute("href") ?? "");
    parameters.delete("q");
    parameters.delete("category");
    link.setAttribute("href", linkTo(path, Object.fromEntries(parameters)));
  }
}

/**
 * @param {(work: Promise<unknown>) => void} watch is given each search, to show its failure
 * @returns {void}
 */
export function listenForSearch(watch) {
  const changed = () => {
    const { path, parameters } = place();
    const now = { ...Object.fromEntries(parameters), q: query.value, category: category.value };
    stayAt(linkTo(path, now));
    return showSearch();
  };
  query.addEventListener("input", () => watch(changed()));
  category.addEventListener("change", () => watch(changed()));
  query.addEventListener("keydown", (event) => {
    if (event.key === "Enter") watch(changed().then(() => list.querySelector("a")?.click()));
  });
  byId("more").addEventListener("click", () => {
    const from = list.children.length;
    watch(load(from).then(() => list.children[from]?.querySelector("a")?.focus()));
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || (event.target instanceof Element && event.target.matches("input, textarea, select"))) return;
    event.preventDefault();
    query.focus();
  });
}

/**
 * @param {number} from how many hits to keep
 * @returns {Promise<void>}
 */
async function load(from) {
  const turn = ++latest;
  listed = undefined;
  /** @type {Hits} */
  const hits = await ask(`api/skills?${new URLSearchParams({ q: query.value, category: category.value, from: String(from) })}`);
  if (turn !== latest) return;
  listed = linkTo("");
  const items = hits.skills.map(({ name, description, isAgent }) => {
    const about = element("span", { class: "quiet" }, description);
    return element("li", {}, element("a", { href: linkTo(`skills/${pathOf(name)}`) }, isAgent ? `${name} (agent)` : name, about));
  });
  if (from === 0) list.replaceChildren();
  list.append(...items);
  const hasMore = list.children.length < hits.total;
  const found = `${hits.total} found${hasMore ? `, ${list.children.length} shown` : ""}`;
  byId("more").hidden = !hasMore;
  if (hits.total === 0) byId("count").textContent = "Nothing matches. Try other words.";
  else byId("count").textContent = hits.isClose ? found : `No close match. ${found}, all of them doubtful.`;
}

/** @returns {void} */
function markCurrent() {
  for (const link of document.querySelectorAll("nav a, #hits a")) {
    const { path } = place(link.getAttribute("href") ?? "");
    if (`${place().path}/`.startsWith(`${path}/`)) link.setAttribute("aria-current", "page");
    else link.removeAttribute("aria-current");
  }
}
