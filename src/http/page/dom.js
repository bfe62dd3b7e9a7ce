// Building the page from text alone, and asking the server.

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

/** The server wants a token, or another one. */
export class Unauthorized extends Error {}

const PATIENCE_MS = 30_000;
/** What a status means to a person, where the server's own words are for a program or are a proxy's. */
const TROUBLES = new Map([
  [413, "That is too much text for one call."],
  [429, "The server is busy with your other requests. Try again in a moment."],
]);

/**
 * @param {string} path
 * @param {unknown} [body] makes it a POST
 * @returns {Promise<Response>}
 */
export async function request(path, body) {
  const token = sessionStorage.getItem("token");
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), PATIENCE_MS);
  let response;
  try {
    response = await fetch(path, {
      method: body === undefined ? "GET" : "POST",
      headers: token ? { authorization: `Bearer ${token}` } : {},
      body: body === undefined ? null : JSON.stringify(body),
      signal: patience.signal,
    });
  } catch (cause) {
    const what = patience.signal.aborted ? "The server did not answer in time." : "The server cannot be reached.";
    throw new Error(`${what} Check your connection, and try again.`, { cause });
  } finally {
    clearTimeout(timer);
  }
  if (response.status === 401) throw new Unauthorized("Your token is no longer accepted.");
  return response;
}

/**
 * The JSON of an answer. A refusal by a tool is an answer too, and has `content`.
 * @template Answer
 * @param {Response} response
 * @returns {Promise<Answer>}
 */
export async function read(response) {
  const answer = await response.json().catch(() => undefined);
  if (answer && (response.ok || answer.content)) return answer;
  const notOurs = `The server, or a proxy in front of it, failed with status ${response.status}. Try again in a moment.`;
  throw new Error(TROUBLES.get(response.status) ?? (typeof answer?.error === "string" ? answer.error : notOurs));
}

/**
 * @template Answer
 * @param {string} path
 * @returns {Promise<Answer>}
 */
export async function get(path) {
  return read(await request(path));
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

/** @returns {{path: string, parameters: URLSearchParams}} the two parts of the address's fragment */
export function place() {
  const [path, ...query] = location.hash.slice(2).split("?");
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
