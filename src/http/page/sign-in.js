// The ways to sign in that the server has: its issuer, a token, or both.

import { alert, element, wording } from "./dom.js";
import { beginSignIn } from "./oauth.js";
import { ask } from "./server.js";

/** @typedef {{takesTokens: boolean, metadata: import("./oauth.js").Resource | null, clientId: string | null}} Ways */

/** What may be pasted along with a token. */
const AROUND_TOKEN = /^[\s"']*(authorization:\s*)?(bearer\s+)?|[\s"']*$/gi;

/**
 * @param {string | undefined} refusal the server's words on the last token, or why none was got
 * @param {(token: string) => void} entered
 * @returns {Promise<Node[]>}
 */
export async function signInView(refusal, entered) {
  /** @type {Ways} */
  const { takesTokens, metadata, clientId } = await ask("api/sign-in");
  const said = element("div");
  if (refusal) said.append(alert(metadata ? `You are not signed in: ${refusal}` : "That token was refused. It may be mistyped, revoked or expired."));
  const view = [element("h2", {}, "Sign in"), said];
  if (metadata) {
    const button = element("button", { type: "button" }, `Sign in with ${new URL(metadata.authorization_servers[0]).host}`);
    button.addEventListener("click", () => beginSignIn(metadata, clientId).catch((error) => said.replaceChildren(alert(wording(error)))));
    view.push(element("p", { class: "action" }, button));
  }
  if (!takesTokens) return view;
  const field = element("input", { id: "token", type: "password", autocomplete: "off", required: "" });
  const form = element("form", {}, element("label", { for: "token" }, "Your token"), field, element("button", {}, "Sign in"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const token = field.value.replace(AROUND_TOKEN, "");
    if (/^[!-~]+$/.test(token)) entered(token);
    else said.replaceChildren(alert("A token is one word of plain letters, digits and signs. Paste it again."));
  });
  const source = metadata ? "Or enter a token from whoever runs this server." : "Whoever runs this server can give you a token.";
  return [...view, element("p", {}, source), form];
}
