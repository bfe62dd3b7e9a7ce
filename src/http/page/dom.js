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

/**
 * @param {string} path
 * @param {unknown} [body] makes it a POST
 * @returns {Promise<Response>}
 */
export async function request(path, body) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(path, {
    method: body === undefined ? "GET" : "POST",
    headers: token ? { authorization: `Bearer ${token}` } : {},
    body: body === undefined ? null : JSON.stringify(body),
  });
  if (response.status === 401) throw new Unauthorized();
  return response;
}

/**
 * @template Answer
 * @param {string} path
 * @returns {Promise<Answer>}
 */
export async function get(path) {
  const response = await request(path);
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/**
 * @param {string[]} segments
 * @returns {string} the path, with each segment escaped
 */
export function pathOf(...segments) {
  return segments.flatMap((segment) => segment.split("/")).map(encodeURIComponent).join("/");
}
