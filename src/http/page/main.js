// The frame of the page: the routes in the address's fragment, failures, and signing in and out.

import { connectView } from "./connect.js";
import { alert, byId, element, linkTo, place, wording } from "./dom.js";
import { finishSignIn } from "./oauth.js";
import { keepSearchInLinks, listenForSearch, resetSearch, showSearch } from "./search.js";
import { Unauthorized, ask } from "./server.js";
import { signInView } from "./sign-in.js";
import { skillView } from "./skill.js";
import { setToken, shareToken, token } from "./token.js";
import { DRAFT, toolView } from "./tools.js";
import { usageView } from "./usage.js";

/** @typedef {{name: string, version: string, digest: string, skills: number, agent: string | null, teams: string[], user: string | null, categories: string[]}} Library */
/** @typedef {{view?: Node[], scroll: number}} Visit what one step of the history showed, with all that was typed there */

const MAX_STEPS = 30;

const main = byId("main");
const aside = /** @type {HTMLElement} */ (document.querySelector("aside"));
const nav = /** @type {HTMLElement} */ (document.querySelector("nav"));
// A slow answer must not replace a later one.
let latest = 0;
/** @type {Library | undefined} unknown while nobody is signed in */
let library;
/** @type {Map<number, Visit>} by the id in each step's `history.state` */
const steps = new Map();
/** @type {Visit | undefined} */
let shown;

/** @returns {Promise<void>} */
async function route() {
  const turn = ++latest;
  if (shown) shown.scroll = scrollY;
  const about = library ?? (await introduce());
  const { path, parameters } = place();
  const [section, name, ...file] = path.split("/").map(decoded);
  const isSkills = !["tools", "usage", "connect"].includes(section);
  const earlier = steps.get(history.state?.id);
  /** @type {Visit} */
  const step = earlier ?? { scroll: 0 };
  const content = async () => {
    if (section === "usage") return usageView();
    if (section === "tools") step.view ??= await toolView(name);
    else if (section === "connect") step.view ??= await connectView(name);
    else step.view ??= name ? await skillView(name, file.join("/"), parameters) : welcome(about);
    return step.view;
  };
  main.setAttribute("aria-busy", "true");
  const [view] = await Promise.all([content().catch(unavailable), showSearch()]).finally(() => main.removeAttribute("aria-busy"));
  if (turn !== latest) return;
  if (!earlier) remember(step);
  shown = step;
  aside.hidden = !isSkills;
  document.body.className = isSkills && !name ? "browsing" : "reading";
  main.replaceChildren(...view);
  keepSearchInLinks();
  const wanted = main.querySelector(".wanted");
  if (wanted instanceof HTMLElement && !earlier) {
    wanted.tabIndex = -1;
    wanted.focus({ preventScroll: true });
    wanted.scrollIntoView();
  } else if (turn > 1) {
    main.focus({ preventScroll: true });
    scrollTo(0, step.scroll);
  }
}

/**
 * @param {Visit} step
 * @returns {void}
 */
function remember(step) {
  const id = Math.random();
  history.replaceState({ id }, "");
  steps.set(id, step);
  const [oldest] = steps.keys();
  if (steps.size > MAX_STEPS) steps.delete(oldest);
}

/** @returns {Promise<Library>} */
async function introduce() {
  const askedWith = token();
  /** @type {Library} */
  const about = await ask("api/library");
  if (askedWith !== token()) throw new Unauthorized("The token has changed.");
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
  return [element("h2", {}, "This cannot be shown"), alert(wording(error)), retryButton()];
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
    if (error instanceof Unauthorized) return;
    trouble.replaceChildren(element("span", { role: "alert" }, wording(error)), " ", retryButton());
    trouble.hidden = false;
  });
}

/**
 * Takes all that the last token gave off the page.
 * @returns {void}
 */
function forget() {
  library = shown = undefined;
  latest++;
  steps.clear();
  resetSearch([]);
  document.title = byId("name").textContent = "Skills";
  byId("about").textContent = "";
  document.body.className = "reading";
  aside.hidden = nav.hidden = true;
  main.replaceChildren();
}

/**
 * @param {string} [refusal] why the last attempt failed
 * @returns {Promise<void>}
 */
async function signIn(refusal) {
  forget();
  const turn = latest;
  const view = await signInView(refusal, (entered) => {
    setToken(entered);
    watch(route());
  });
  if (turn !== latest) return;
  main.replaceChildren(...view);
  /** @type {HTMLElement | null} */ (main.querySelector("button[type=button], input"))?.focus();
}

/** @returns {Promise<void>} */
async function start() {
  try {
    const granted = await finishSignIn();
    if (granted) setToken(granted);
  } catch (error) {
    if (!token()) return signIn(wording(error));
  }
  return route();
}

history.scrollRestoration = "manual";
listenForSearch(watch);
shareToken(() => {
  forget();
  watch(route());
});
addEventListener("refused", (event) => {
  const hadToken = token() !== null;
  if (hadToken) setToken(null);
  watch(signIn(hadToken && event instanceof CustomEvent ? event.detail : undefined));
});
byId("sign-out").addEventListener("click", () => {
  setToken(null);
  sessionStorage.removeItem(DRAFT);
  watch(signIn());
});
// On a narrow screen, the list stands in place of the content.
byId("skip").addEventListener("click", () => (main.checkVisibility() ? main : byId("query")).focus());
addEventListener("hashchange", () => watch(route()));
watch(start());
