// How to connect each client to this server, with a config to copy.

import { element, linkTo, stayAt } from "./dom.js";
import { ask } from "./server.js";
import { token } from "./token.js";

/** @typedef {{id: string, title: string, file: string, config: string | null, then: string | null, signIn: string | null}} Client */
/** @typedef {{url: string, variable: string | null, hasSignedIn: boolean, clientId: string | null, clients: Client[]}} Connections */

/**
 * @param {string | undefined} id
 * @returns {Promise<Node[]>}
 */
export async function connectView(id) {
  /** @type {Connections} */
  const { url, variable, hasSignedIn, clientId, clients } = await ask(`api/connect?${new URLSearchParams({ url: new URL("mcp", location.href).href })}`);
  const picker = element("select", { id: "client" }, ...clients.map((client) => element("option", { value: client.id }, client.title)));
  picker.selectedIndex = Math.max(0, clients.findIndex((client) => client.id === id));
  const holder = element("div", {}, ...steps(clients[picker.selectedIndex], variable));
  picker.addEventListener("change", () => {
    stayAt(linkTo(`connect/${picker.value}`));
    holder.replaceChildren(...steps(clients[picker.selectedIndex], variable));
  });
  const header = variable ? [element("p", {}, "It must send your token in this header:"), element("pre", {}, "Authorization: Bearer YOUR-TOKEN")] : [];
  if (hasSignedIn) header.push(element("p", {}, "It signs you in by OAuth", ...(clientId ? [", as the client ", element("code", {}, clientId)] : []), "."));
  return [
    element("h2", {}, "Connect an agent"),
    element("label", { for: "client" }, "Your client"),
    picker,
    holder,
    element("h3", {}, "Any other client"),
    element("p", {}, "Give it this address, for MCP over Streamable HTTP:"),
    element("pre", {}, url),
    ...header,
  ];
}

/**
 * @param {Client} client
 * @param {string | null} variable
 * @returns {Node[]}
 */
function steps({ title, file, config, then, signIn }, variable) {
  if (!config) {
    return [element("p", {}, `There is no config to copy for ${title}. Add this server in ${file}, with what stands below.`)];
  }
  const text = element("pre", { id: "config" }, config);
  const items = [element("li", {}, `Merge this into ${file}:`, text, copyButton("Copy the config", () => config, text))];
  if (variable) {
    const commands = element("pre", {}, `export ${variable}=YOUR-TOKEN      # macOS and Linux\n$env:${variable} = "YOUR-TOKEN"   # PowerShell`);
    const copy = copyButton("Copy my token", () => token() ?? "");
    items.push(element("li", {}, `This server needs your token. Set it as ${variable} where you start ${title}:`, commands, copy));
  }
  items.push(element("li", {}, `Restart ${title}${then ? `, and ${then}` : ""}.`));
  if (signIn) items.push(element("li", {}, `To sign in, ${signIn}.`));
  return [element("ol", {}, ...items)];
}

/**
 * @param {string} label
 * @param {() => string} text
 * @param {HTMLElement} [shown] is selected where a browser gives no clipboard, as over plain HTTP
 * @returns {HTMLElement}
 */
function copyButton(label, text, shown) {
  const button = element("button", { type: "button" }, label);
  const said = element("span", { class: "quiet", role: "status" });
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text());
      said.textContent = " Copied.";
    } catch {
      if (shown) getSelection()?.selectAllChildren(shown);
      said.textContent = shown ? " It is selected; copy it by hand." : " This browser does not allow that here.";
    }
  });
  return element("p", { class: "action" }, button, said);
}
