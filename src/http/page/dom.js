// Building the page from text alone, and moving within it.

const MAX_UNFOLDED = 4;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children strings become text, never markup
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @param {string} text
 * @returns {HTMLElement}
 */
export function alert(text) {
  return element("p", { class: "bad", role: "alert" }, text);
}

/**
 * A long list would push what follows it out of sight.
 * @param {HTMLElement[]} items
 * @param {(items: HTMLElement[]) => HTMLElement[]} wrap
 * @returns {HTMLElement[]} the first few, and a fold with the rest
 */
export function folded(items, wrap = (all) => all) {
  if (items.length <= MAX_UNFOLDED + 1) return wrap(items);
  const rest = items.slice(MAX_UNFOLDED);
  return [...wrap(items.slice(0, MAX_UNFOLDED)), element("details", {}, element("summary", {}, `and ${rest.length} more`), ...wrap(rest))];
}

/**
 * @param {unknown} error
 * @returns {string}
 */
export function wording(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * @param {string[]} segments
 * @returns {string} the path, with each segment escaped
 */
export function pathOf(...segments) {
  return segments.flatMap((segment) => segment.split("/")).map(encodeURIComponent).join("/");
}

/**
 * @param {string} fragment
 * @returns {{path: string, parameters: URLSearchParams}} the route and the query of a fragment such as `#/skills/tea?q=x`
 */
export function place(fragment = location.hash) {
  const [path, ...query] = fragment.slice(2).split("?");
  return { path: path || "skills", parameters: new URLSearchParams(query.join("?")) };
}

/**
 * A link within the page. It keeps the search, so that the list stays as it is.
 * @param {string} path
 * @param {Record<string, string>} more an empty value takes a parameter out
 * @returns {string}
 */
export function linkTo(path, more = {}) {
  const { parameters } = place();
  const all = { q: parameters.get("q") ?? "", category: parameters.get("category") ?? "", ...more };
  const query = String(new URLSearchParams(Object.entries(all).filter(([, value]) => value)));
  return `#/${path}${query && "?"}${query}`;
}

/**
 * Changes the address, with no new step for Back.
 * @param {string} link
 * @returns {void}
 */
export function stayAt(link) {
  history.replaceState(history.state, "", link);
}
