// Signing in at the server's issuer: OAuth's authorization code with PKCE, as an MCP client does it.

import { fetchWhole, jsonOf } from "./server.js";

/** @typedef {{resource: string, authorization_servers: string[], scopes_supported?: string[]}} Resource */
/** @typedef {{authorization_endpoint: string, token_endpoint: string}} Endpoints */
/** @typedef {{state: string, issuer: string, endpoint: string, hash: string, form: Record<string, string>}} Pending */

const PENDING = "sign-in";
const here = location.origin + location.pathname;

/**
 * Leaves the page for the issuer's.
 * @param {Resource} resource
 * @param {string | null} clientId
 * @returns {Promise<void>}
 */
export async function beginSignIn({ resource, authorization_servers: [issuer], scopes_supported: scopes }, clientId) {
  if (!clientId) throw new Error(`The issuer does not know this page. Whoever runs this server must register ${here} there, and pass --client-id.`);
  if (!isSecureContext) throw new Error("A browser signs in only on a page that it has over https://.");
  const endpoints = await discover(issuer);
  const [state, verifier] = [random(), random()];
  const client = { client_id: clientId, redirect_uri: here, resource };
  const challenge = base64url(new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(verifier))));
  const asked = { ...client, response_type: "code", scope: scopes?.join(" ") ?? "openid", state, code_challenge: challenge, code_challenge_method: "S256" };
  const address = new URL(endpoints.authorization_endpoint);
  if (!/^https?:$/.test(address.protocol)) throw new Error("The issuer names no web page to sign in at.");
  for (const [key, value] of Object.entries(asked)) address.searchParams.set(key, value);
  /** @type {Pending} */
  const pending = { state, issuer, endpoint: endpoints.token_endpoint, hash: location.hash, form: { ...client, code_verifier: verifier } };
  sessionStorage.setItem(PENDING, JSON.stringify(pending));
  location.assign(address);
}

/** @returns {Promise<string | undefined>} the token, if the issuer has just sent the visitor back */
export async function finishSignIn() {
  const answer = new URLSearchParams(location.search);
  if (!answer.has("state")) return undefined;
  /** @type {Pending | null} */
  const pending = JSON.parse(sessionStorage.getItem(PENDING) ?? "null");
  sessionStorage.removeItem(PENDING);
  history.replaceState(null, "", here + (pending?.hash ?? ""));
  if (pending?.state !== answer.get("state") || (answer.get("iss") ?? pending.issuer) !== pending.issuer) {
    throw new Error("That sign-in was not begun in this tab. Sign in again.");
  }
  const code = answer.get("code");
  if (!code) throw refusal(Object.fromEntries(answer));
  const body = new URLSearchParams({ ...pending.form, grant_type: "authorization_code", code });
  const granted = await askIssuer(pending.endpoint, { method: "POST", body });
  if (typeof granted?.access_token !== "string") throw refusal(granted);
  return granted.access_token;
}

/**
 * @param {string} issuer
 * @returns {Promise<Endpoints>}
 */
async function discover(issuer) {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, "");
  const openId = await askIssuer(`${origin}${path}/.well-known/openid-configuration`).catch(() => undefined);
  const found = openId?.issuer ? openId : await askIssuer(`${origin}/.well-known/oauth-authorization-server${path}`);
  if (found?.issuer !== issuer) throw new Error("The issuer does not say where to sign in. Tell whoever runs this server.");
  return found;
}

/**
 * @param {string} address
 * @param {RequestInit} options
 * @returns {Promise<any>}
 */
async function askIssuer(address, options = {}) {
  return jsonOf(await fetchWhole(address, options, "The issuer"));
}

/**
 * @param {Record<string, string> | undefined} said
 * @returns {Error}
 */
function refusal(said) {
  return new Error(`The issuer did not sign you in: ${said?.error_description ?? said?.error ?? "it gave no reason"}`);
}

/** @returns {string} */
function random() {
  return base64url(crypto.getRandomValues(new Uint8Array(32)));
}

/**
 * @param {Uint8Array} bytes
 * @returns {string}
 */
function base64url(bytes) {
  return btoa(String.fromCharCode(...bytes)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
