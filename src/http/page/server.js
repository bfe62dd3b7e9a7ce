// Asking the server.

import { token } from "./token.js";

/** @typedef {{status: number, ok: boolean, body: Blob}} Reply */

/** The server wants a token, or another one. The window is told too, by the event `refused`. */
export class Unauthorized extends Error {}

const PATIENCE_MS = 30_000;
/** The first two bytes of a gzip file, as `join` writes them. */
const GZIP_START = "31,139";
const OF_A_PROXY = "Something in front of the server answered in its place, such as a proxy that wants you to log in. Reload the page.";
/** What a status means to a person, where the server's own words are for a program or are a proxy's. */
const TROUBLES = new Map([
  [413, "That is too much text for one call."],
  [429, "The server is busy with your other requests. Try again in a moment."],
]);

/**
 * A whole reply. It may take any time, as long as it never falls silent for long.
 * @param {string} address
 * @param {RequestInit} options
 * @param {string} who answers there, for the start of a sentence
 * @returns {Promise<Reply>}
 */
export async function fetchWhole(address, options, who) {
  const patience = new AbortController();
  const wait = () => setTimeout(() => patience.abort(), PATIENCE_MS);
  let timer = wait();
  try {
    const { status, ok, body } = await fetch(address, { ...options, signal: patience.signal });
    const reader = body?.getReader();
    const pieces = [];
    for (let piece = await reader?.read(); piece?.value; piece = await reader?.read()) {
      pieces.push(piece.value);
      clearTimeout(timer);
      timer = wait();
    }
    return { status, ok, body: new Blob(pieces) };
  } catch (cause) {
    const what = patience.signal.aborted ? "did not answer in time" : "cannot be reached";
    throw new Error(`${who} ${what}. Check your connection, and try again.`, { cause });
  } finally {
    clearTimeout(timer);
  }
}

/**
 * @param {Reply} reply
 * @returns {Promise<any>} nothing, if it is not JSON
 */
export function jsonOf(reply) {
  return new Response(reply.body).json().catch(() => undefined);
}

/**
 * @template Answer
 * @param {string} path
 * @param {unknown} [body] makes it a POST
 * @returns {Promise<Answer>} a refusal by a tool is an answer too, and has `content`
 */
export async function ask(path, body) {
  const reply = await request(path, body);
  const answer = await jsonOf(reply);
  if (answer && (reply.ok || answer.content)) return answer;
  throw await failure(reply);
}

/**
 * @param {string} path
 * @returns {Promise<Blob>}
 */
export async function archive(path) {
  const reply = await request(path);
  const start = new Uint8Array(await reply.body.slice(0, 2).arrayBuffer());
  if (reply.ok && start.join() === GZIP_START) return reply.body;
  throw await failure(reply);
}

/**
 * @param {string} path
 * @param {unknown} [body]
 * @returns {Promise<Reply>}
 */
async function request(path, body) {
  const sent = token();
  const options = {
    method: body === undefined ? "GET" : "POST",
    headers: new Headers(sent ? { authorization: `Bearer ${sent}` } : {}),
    body: body === undefined ? null : JSON.stringify(body),
  };
  const reply = await fetchWhole(path, options, "The server");
  // A person whose groups give them nothing can only try another account.
  const isShutOut = reply.status === 403 && sent !== null && path === "api/library";
  if (reply.status !== 401 && !isShutOut) return reply;
  const { message } = await failure(reply);
  // Another request, or another tab, may have dealt with that token since.
  if (sent === token()) dispatchEvent(new CustomEvent("refused", { detail: message }));
  throw new Unauthorized(message);
}

/**
 * @param {Reply} reply
 * @returns {Promise<Error>}
 */
async function failure(reply) {
  if (reply.ok) return new Error(OF_A_PROXY);
  const said = (await jsonOf(reply))?.error;
  const notOurs = `The server, or a proxy in front of it, failed with status ${reply.status}. Try again in a moment.`;
  return new Error(TROUBLES.get(reply.status) ?? (typeof said === "string" ? said : notOurs));
}
