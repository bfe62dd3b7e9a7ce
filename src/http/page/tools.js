// Trying a tool from a form, and the charts of what has been called.

import { Unauthorized, element, get, linkTo, pathOf, read, request, wording } from "./dom.js";

/** @typedef {{type: string, description?: string, enum?: string[]}} Parameter */
/** @typedef {{name: string, description: string, inputSchema: {properties: Record<string, Parameter>, required?: string[]}}} Tool */
/** @typedef {{skills: Record<string, number>, outcomes: Record<string, number>, minutes: number[]}} Usage */

/**
 * @param {string | undefined} name
 * @returns {Promise<Node[]>}
 */
export async function toolView(name) {
  /** @type {{tools: Tool[]}} */
  const { tools } = await get("tools");
  if (name && !tools.some((listed) => listed.name === name)) {
    // A skill answers to its name even where it is not listed.
    /** @type {{tool: Tool, phases: string[]}} */
    const skill = await get(`api/skills/${pathOf(name)}`);
    const { phase } = skill.tool.inputSchema.properties;
    if (phase) phase.enum = skill.phases;
    tools.push({ ...skill.tool, name });
  }
  const tool = tools.find((listed) => listed.name === name) ?? tools[0];
  const picker = element("select", { id: "tool" }, ...tools.map((listed) => element("option", {}, listed.name)));
  picker.value = tool.name;
  const holder = element("div", {}, ...form(tool));
  picker.addEventListener("change", () => {
    history.replaceState(null, "", linkTo(`tools/${pathOf(picker.value)}`));
    holder.replaceChildren(...form(tools[picker.selectedIndex]));
  });
  return [element("h2", {}, "Try a tool"), element("label", { for: "tool" }, "Tool"), picker, holder];
}

/**
 * @param {Tool} tool
 * @returns {Node[]}
 */
function form({ name, description, inputSchema }) {
  const fields = Object.entries(inputSchema.properties).flatMap(([key, parameter]) => {
    const required = inputSchema.required?.includes(key);
    const attributes = { id: `argument-${key}`, name: key, ...(required ? { required: "" } : {}) };
    const choices = parameter.enum ?? (parameter.type === "boolean" ? ["true", "false"] : undefined);
    const control = choices
      ? element("select", attributes, ...["", ...choices].map((choice) => element("option", {}, choice)))
      : element("textarea", { ...attributes, rows: parameter.type === "integer" ? "1" : "2" });
    const isJson = parameter.type === "object" || parameter.type === "array";
    const hint = ` ${[parameter.description, isJson && `a JSON ${parameter.type}`, required && "required"].filter(Boolean).join(", ")}`;
    return [element("label", { for: attributes.id }, key, element("span", { class: "quiet" }, hint)), control];
  });
  const button = element("button", {}, "Call");
  const made = element("form", {}, ...fields, button);
  const outcome = element("div", { id: "outcome", role: "status" });
  made.addEventListener("submit", async (event) => {
    event.preventDefault();
    // A disabled button would lose the keyboard's focus.
    if (button.ariaDisabled === "true") return;
    button.ariaDisabled = "true";
    outcome.replaceChildren(element("p", { class: "quiet" }, "Calling…"));
    // The server reads a string of JSON as the type that the argument has.
    const given = Object.fromEntries([...new FormData(made)].filter(([, value]) => value !== ""));
    outcome.replaceChildren(...(await call(name, given)));
    button.ariaDisabled = "false";
    outcome.firstElementChild?.scrollIntoView({ block: "nearest" });
  });
  return [element("p", { class: "quiet" }, description), made, outcome];
}

/**
 * @param {string} name
 * @param {Record<string, unknown>} given
 * @returns {Promise<Node[]>} the answer, or why there is none
 */
async function call(name, given) {
  const alert = (/** @type {string} */ text) => element("p", { class: "bad", role: "alert" }, text);
  try {
    /** @type {{isError: boolean, content: {text: string}[]}} */
    const { isError, content } = await read(await request(`tools/${pathOf(name)}`, given));
    const lead = isError ? alert("The call was refused. A model would be told this:") : element("p", { class: "quiet" }, "A model would get this:");
    return [lead, element("pre", { id: "result" }, content[0].text)];
  } catch (error) {
    const help = error instanceof Unauthorized ? " Copy what you typed, then sign out and in again." : "";
    return [alert(`The call failed. ${wording(error)}${help}`)];
  }
}

/** @returns {Promise<Node[]>} */
export async function usageView() {
  /** @type {Usage} */
  const { skills, outcomes, minutes } = await get("api/usage");
  const peak = Math.max(...minutes);
  const columns = minutes.map((count) => {
    const column = element("div", { title: `${count} calls` });
    column.style.height = `${(100 * count) / (peak || 1)}%`;
    return column;
  });
  const summary = `${minutes.reduce((sum, count) => sum + count)} calls in the last hour, at most ${peak} in a minute`;
  return [
    element("h2", {}, "Usage"),
    element("p", { class: "quiet" }, "This copy of the server, since it started. The audit log has the whole history."),
    element("h3", {}, "Calls a minute"),
    element("div", { class: "columns", role: "img", "aria-label": summary }, ...columns),
    element("p", { class: "axis quiet" }, element("span", {}, "An hour ago"), element("span", {}, `Peak: ${peak}`), element("span", {}, "Now")),
    element("h3", {}, "Most used skills"),
    bars(skills),
    element("h3", {}, "Outcomes"),
    bars(outcomes),
  ];
}

/**
 * @param {Record<string, number>} counts
 * @returns {HTMLElement}
 */
function bars(counts) {
  const top = Object.entries(counts).sort(([, a], [, b]) => b - a).slice(0, 15);
  const rows = top.map(([label, count]) => {
    const bar = element("div", { class: "bar" });
    bar.style.width = `${(100 * count) / top[0][1]}%`;
    return element("tr", {}, element("th", { scope: "row" }, label), element("td", {}, bar), element("td", {}, String(count)));
  });
  return rows.length ? element("table", { class: "bars" }, ...rows) : element("p", {}, "No calls yet.");
}
