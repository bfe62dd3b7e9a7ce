// The charts of what has been called.

import { alert, element, wording } from "./dom.js";
import { ask } from "./server.js";

/** @typedef {{skills: Record<string, number>, outcomes: Record<string, number>, minutes: number[], scope: string | null}} Usage */

const REFRESH_MS = 5000;

/** @returns {Promise<Node[]>} it refreshes itself for as long as it is shown */
export async function usageView() {
  const [holder, trouble] = [element("div", {}, ...charts(await ask("api/usage"))), element("div")];
  const refresh = async () => {
    if (!holder.isConnected) return;
    try {
      if (!document.hidden) holder.replaceChildren(...charts(await ask("api/usage")));
      trouble.replaceChildren();
    } catch (error) {
      if (!trouble.hasChildNodes()) trouble.append(alert(`These figures are out of date. ${wording(error)}`));
    }
    setTimeout(refresh, REFRESH_MS);
  };
  setTimeout(refresh, REFRESH_MS);
  return [element("h2", {}, "Usage"), trouble, holder];
}

/**
 * @param {Usage} usage
 * @returns {(Node | string)[]}
 */
function charts({ skills, outcomes, minutes, scope }) {
  const peak = Math.max(...minutes);
  const columns = minutes.map((count) => {
    const column = element("div", { title: `${count} calls` });
    column.style.height = `${(100 * count) / (peak || 1)}%`;
    return column;
  });
  const summary = `${minutes.reduce((sum, count) => sum + count)} calls in the last hour, at most ${peak} in a minute`;
  return [
    element("p", { class: "quiet" }, "This copy of the server, since it started. The audit log has the whole history."),
    scope ? element("p", {}, `You see only the calls that were made within your own scope: ${scope}.`) : "",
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
