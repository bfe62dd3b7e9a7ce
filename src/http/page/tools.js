// Trying a tool from a form.

import { alert, element, linkTo, pathOf, stayAt, wording } from "./dom.js";
import { Unauthorized, ask } from "./server.js";

/** @typedef {{type: string, description?: string, enum?: string[]}} Parameter */
/** @typedef {{name: string, description: string, inputSchema: {properties: Record<string, Parameter>, required?: string[]}}} Tool */
/** @typedef {{tool: Tool, phases: string[]}} Skill */

/** What was typed for a call that found the visitor signed out. It outlasts the way to the issuer. */
export const DRAFT = "draft";

/**
 * @param {string | undefined} name
 * @returns {Promise<Node[]>}
 */
export async function toolView(name) {
  /** @type {{tools: Tool[]}} */
  const { tools } = await ask("tools");
  if (name && !tools.some((listed) => listed.name === name)) {
    // A skill answers to its name even where it is not listed.
    /** @type {Skill} */
    const skill = await ask(`api/skills/${pathOf(name)}`);
    tools.push({ ...skill.tool, name });
  }
  const tool = tools.find((listed) => listed.name === name) ?? tools[0];
  const picker = element("select", { id: "tool" }, ...tools.map((listed) => element("option", {}, listed.name)));
  picker.value = tool.name;
  const holder = element("div", {}, ...form(await withPhases(tool)));
  picker.addEventListener("change", async () => {
    const chosen = tools[picker.selectedIndex];
    stayAt(linkTo(`tools/${pathOf(chosen.name)}`));
    holder.replaceChildren();
    const shown = await withPhases(chosen).then(form, (error) => [alert(wording(error))]);
    if (picker.value === chosen.name) holder.replaceChildren(...shown);
  });
  return [element("h2", {}, "Try a tool"), element("label", { for: "tool" }, "Tool"), picker, holder];
}

/**
 * @param {Tool} tool
 * @returns {Promise<Tool>} if it is a skill's own, with a choice of its phases
 */
async function withPhases(tool) {
  const { phase, name: otherSkill } = tool.inputSchema.properties;
  if (phase && !phase.enum && !otherSkill) {
    /** @type {Skill} */
    const { phases } = await ask(`api/skills/${pathOf(tool.name)}`);
    phase.enum = phases;
  }
  return tool;
}

/**
 * @param {Tool} tool
 * @returns {Node[]}
 */
function form({ name, description, inputSchema }) {
  /** @type {{name?: string, given?: Record<string, string>}} */
  const draft = JSON.parse(sessionStorage.getItem(DRAFT) ?? "{}");
  sessionStorage.removeItem(DRAFT);
  const fields = Object.entries(inputSchema.properties).flatMap(([key, parameter]) => {
    const required = inputSchema.required?.includes(key);
    const attributes = { id: `argument-${key}`, name: key, ...(required ? { required: "" } : {}) };
    const choices = parameter.enum ?? (parameter.type === "boolean" ? ["true", "false"] : undefined);
    const control = choices
      ? element("select", attributes, ...["", ...choices].map((choice) => element("option", {}, choice)))
      : element("textarea", { ...attributes, rows: parameter.type === "integer" ? "1" : "2" });
    if (draft.name === name) control.value = draft.given?.[key] ?? "";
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
    if (outcome.isConnected) button.scrollIntoView();
  });
  return [element("p", { class: "quiet" }, description), made, outcome];
}

/**
 * @param {string} name
 * @param {Record<string, unknown>} given
 * @returns {Promise<Node[]>} the answer, or why there is none
 */
async function call(name, given) {
  try {
    /** @type {{isError: boolean, content: {type: string, text: string}[]}} */
    const { isError, content } = await ask(`tools/${pathOf(name)}`, given);
    const lead = isError ? alert("The call was refused. A model would be told this:") : element("p", { class: "quiet" }, "A model would get this:");
    const shown = [lead, element("pre", { id: "result" }, content[0].text)];
    if (content.some((block) => block.type === "image")) shown.push(element("p", { class: "quiet" }, "It would also get the image, which is not shown here."));
    return shown;
  } catch (error) {
    if (error instanceof Unauthorized) sessionStorage.setItem(DRAFT, JSON.stringify({ name, given }));
    return [alert(`The call failed. ${wording(error)}`)];
  }
}
