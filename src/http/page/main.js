// The frame of the page: the routes in the address's fragment, failures, and signing in and out.

import { connectView } from "./connect.js";
import { Unauthorized, byId, element, get, linkTo, place, wording } from "./dom.js";
import { listenForSearch, resetSearch, showSearch } from "./search.js";
import { skillView } from "./skill.js";
import { toolView, usageView } from "./tools.js";

/** @typedef {{name: string, version: string, digest: string, skills: number, agent: string | null, teams: string[], user: string | null, categories: string[]}} Library */

const main = byId("main");
const aside = /** @type {HTMLElement} */ (document.querySelector("aside"));
const nav = /** @type {HTMLElement} */ (document.querySelector("nav"));
// A slow answer must not replace a later one.
let latest = 0;
/** @type {Library | undefined} unknown while nobody is signed in */
let library;

/** @returns {Promise<void>} */
async function route() {
  const turn = ++latest;
  const about = library ?? (await introduce());
  const { path, parameters } = place();
  const [section, name, ...file] = path.split("/").map(decoded);
  const isSkills = !["tools", "usage", "connect"].includes(section);
  const content = async () => {
    if (section === "tools") return toolView(name);
    if (section === "usage") return usageView();
    if (section === "connect") return connectView(name);
    return name ? skillView(name, file.join("/"), parameters) : welcome(about);
  };
  main.setAttribute("aria-busy", "true");
  const [view] = await Promise.all([content().catch(unavailable), showSearch()]).finally(() => main.removeAttribute("aria-busy"));
  if (turn !== latest) return;
  aside.hidden = !isSkills;
  document.body.className = isSkills && !name ? "browsing" : "reading";
  main.replaceChildren(...view);
  const wanted = main.querySelector(".wanted");
  if (wanted instanceof HTMLElement) {
    wanted.tabIndex = -1;
    wanted.focus({ preventScroll: true });
    wanted.scrollIntoView();
  } else if (turn > 1) {
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

/** @returns {Promise<Library>} */
async function introduce() {
  /** @type {Library} */
  const about = await get("api/library");
  document.title = byId("name").textContent = about.name;
  const facts = [about.version, `${about.skills} skills`, about.user && `signed in as ${about.user}`, about.teams.length > 0 && `for ${about.teams.join(", ")}`, about.agent && `as ${about.agent}`];
  byId("about").textContent = facts.filter(Boolean).join(" · ");
  byId("sign-out").hidden = !about.user;
  nav.hidden = false;
  resetSearch(about.categories);
  library = about;
  return about;
}

/**
 * @param {string} segment
 * @returns {string} a segment that was cut in the middle of an escape stays as it is
 */
function decoded(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

/**
 * @param {Library} about
 * @returns {Node[]}
 */
function welcome(about) {
  return [
    element("h2", {}, "The library"),
    element("p", {}, "Pick a skill to read what a model gets, or ", element("a", { href: linkTo("connect") }, "connect your agent"), "."),
    element("p", { class: "quiet" }, "This library's digest is ", element("code", {}, about.digest)),
  ];
}

/**
 * @param {unknown} error
 * @returns {Node[]} what stands in place of a view that could not be made
 */
function unavailable(error) {
  if (error instanceof Unauthorized) throw error;
  return [element("h2", {}, "This cannot be shown"), element("p", { class: "bad", role: "alert" }, wording(error)), retryButton()];
}

/** @returns {HTMLElement} */
function retryButton() {
  const button = element("button", { type: "button" }, "Try again");
  button.addEventListener("click", () => watch(route()));
  return button;
}

/**
 * Shows a failure above the page, which stays as it is with all that was typed.
 * @param {Promise<unknown>} work
 * @returns {void}
 */
function watch(work) {
  const trouble = byId("trouble");
  trouble.hidden = true;
  work.catch((error) => {
    if (error instanceof Unauthorized) return signIn();
    trouble.replaceChildren(element("span", { role: "alert" }, wording(error)), " ", retryButton());
    trouble.hidden = false;
  });
}

/** @returns {void} */
function signIn() {
  const wasRefused = sessionStorage.getItem("token") !== null;
  sessionStorage.removeItem("token");
  library = undefined;
  latest++;
  resetSearch([]);
  document.title = byId("name").textContent = "Skills";
  byId("about").textContent = "";
  document.body.className = "reading";
  aside.hidden = nav.hidden = true;
  const token = element("input", { id: "token", type: "password", autocomplete: "off", required: "", pattern: " *[!-~]+ *" });
  const refusal = element("p", { class: "bad", role: "alert" }, "That token was refused. It may be mistyped, revoked or expired.");
  const form = element("form", {}, element("label", { for: "token" }, "Your token"), token, wasRefused ? refusal : "", element("button", {}, "Sign in"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    sessionStorage.setItem("token", token.value.trim());
    watch(route());
  });
  main.replaceChildren(element("h2", {}, "Sign in"), element("p", {}, "Whoever runs this server can give you a token."), form);
  token.focus();
}

listenForSearch(watch);
byId("sign-out").addEventListener("click", () => {
  sessionStorage.removeItem("token");
  signIn();
});
// On a narrow screen, the list stands in place of the content.
byId("skip").addEventListener("click", () => (main.checkVisibility() ? main : byId("query")).focus());
addEventListener("hashchange", () => watch(route()));
watch(route());
