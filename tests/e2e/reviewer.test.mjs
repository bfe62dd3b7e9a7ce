// The web page as a reviewer and a newcomer use it, on a desk and on a phone, in a large library.
/* global document, innerWidth */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { open, picture } from "./browser.mjs";
import { build, host, scratch, write } from "./setup.mjs";

const library = join(scratch, "company");
const skill = (name, description, body, more = "") => `---\nname: ${name}\ndescription: ${description}\n${more}---\n${body}\n`;
const waiver = (path, reason, more = "") => `[[waiver]]\nrule = "broken-link"\npath = "${path}"\nreason = "${reason}"\n${more}\n`;
const filler = "A line of the method.\n\n".repeat(60);
const guide = `# Guide

See [the end](#the-last-step), [the notes](references/notes.md#water) and [the old way](../legacy/old/SKILL.md "TITLE-TEXT").

[//]: # (FIRST-COMMENT)
[//]: # (SECOND-COMMENT)

| Leaf | Heat |
|---|---|
| green | 80 | EXTRA-CELL |

<!-- HTML-COMMENT -->

---
BETWEEN-RULES
---

A hidden\u{e0100} sign.

${filler}## The last step

Pour.`;
const files = {
  "skillbake.toml": [
    'profile = "standard"\n[rules]\nsimilar-skills = "off"\nhidden-text = "off"\nremote-code = "warn"\n',
    waiver("legacy/**", "Kept for the archive", "expires = 2999-01-01"),
    waiver("lapsed", "Long over", "expires = 2020-01-01"),
  ].join(""),
  "guide/SKILL.md": skill("guide", "Guides a brewer.", guide, "version: 2.1.0\nphases: [plan, pour]\n"),
  "guide/phases/plan.md": "Plan it.",
  "guide/phases/pour.md": "Pour it.",
  "guide/references/notes.md": `# Notes\n\n[Back](../SKILL.md)\n\n${filler}## Water\n\nSoft.`,
  "guide/scripts/timer.sh": "#!/bin/sh\nsleep 1\n",
  "legacy/old/SKILL.md": skill("old", "Does it as before.", "See [this](gone.md)."),
  "lapsed/SKILL.md": skill("lapsed", "Was excused once.", "See [that](lost.md)."),
};
for (let number = 0; number < 230; number++) files[`dish-${number}/SKILL.md`] = skill(`dish-${number}`, `Cooks supper ${number}.`, "Cook.");
for (const [path, text] of Object.entries(files)) write(join(library, path), text);
write(join(scratch, "upstream/borrowed/SKILL.md"), skill("borrowed", "Came from afar.", "Do it."));
execFileSync("skillbake", ["add", join(scratch, "upstream"), "--library", library], { stdio: "pipe" });

const server = build(library, "--http");
const [tokens, audit] = [join(scratch, "tokens"), join(scratch, "audit")];
const token = execFileSync(server, ["token", "ann", "--tokens", tokens], { encoding: "utf8", stdio: "pipe" }).trim();
const { url } = await host(server, "--tokens", tokens, "--audit", audit);
const records = () => readFileSync(join(audit, "logs/tool-calls.log"), "utf8");

for (const [screen, viewport] of [["desk", { width: 1200, height: 760 }], ["phone", { width: 360, height: 720 }]]) {
  const visit = async (t, place) => {
    const page = await open(t, `${url}/#/${place}`, { viewport, permissions: ["clipboard-read", "clipboard-write"] });
    await page.getByLabel("Your token").fill(token);
    await page.keyboard.press("Enter");
    await page.getByText("signed in as ann").waitFor();
    return page;
  };
  const look = async (page, name) => {
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} overflows`);
    await picture(page, `${screen}-${name}`);
  };
  const link = (page, name) => page.getByRole("link", { name, exact: true });
  const inView = async (locator) => {
    await locator.waitFor();
    const { y } = await locator.boundingBox();
    assert.ok(y >= -1 && y < viewport.height, `it is at ${y}`);
  };

  test(`${screen}: governance is what the compiler decided for this skill`, async (t) => {
    const page = await visit(t, "skills/guide");
    const facts = async (name) => {
      await page.goto(`${url}/#/skills/${name}`);
      await page.locator(`dl a[aria-current][href^="#/skills/${name}/"]`).waitFor();
      return page.locator("dl").innerText();
    };
    const ofGuide = await facts("guide");
    assert.match(ofGuide, /no finding, under the standard profile[^]*remote-code is set to warn \(usually error\)[^]*timer\.sh[^]*2\.1\.0[^]*This library/);
    assert.doesNotMatch(ofGuide, /Waivers/);
    assert.match(await facts("borrowed"), /Origin\s+borrowed in .*upstream/);
    assert.match(await facts("old"), /1 waived[^]*waived broken-link[^]*Kept for the archive \(until 2999-01-01\)/);
    await look(page, "governance");
    await page.clock.setFixedTime(new Date("2999-01-02T12:00Z"));
    const ofLapsed = await facts("lapsed");
    assert.match(ofLapsed, /1 open finding[^]*warning broken-link.*lost\.md/);
    assert.doesNotMatch(ofLapsed, /Long over/);
    await link(page, "SKILL.md:5").click();
    await inView(page.locator(".source .wanted", { hasText: "lost.md" }));
    assert.match(await facts("old"), /expired on 2999-01-01/);
  });

  test(`${screen}: a reviewer sees all that a model gets, and that is no call`, async (t) => {
    const before = records();
    const page = await visit(t, "skills/guide/SKILL.md");
    for (const text of ["FIRST-COMMENT", "SECOND-COMMENT", "EXTRA-CELL", "TITLE-TEXT", "HTML-COMMENT", "U+E0100"]) {
      await page.locator("article mark", { hasText: text }).waitFor();
    }
    await page.getByText("BETWEEN-RULES").waitFor({ state: "visible" });
    await look(page, "hidden");
    await link(page, "View source").click();
    assert.equal(await page.locator(".source").textContent(), files["guide/SKILL.md"].replace("\u{e0100}", "U+E0100"));
    await look(page, "source");
    assert.equal(records(), before);
  });

  test(`${screen}: links lead to a heading, a file and another skill, and an opened file shows`, async (t) => {
    const page = await visit(t, "skills/guide");
    await link(page, "the end").click();
    await inView(page.locator("h4.wanted", { hasText: "The last step" }));
    await link(page, "the notes").click();
    await inView(page.locator("h4.wanted", { hasText: "Water" }));
    await link(page, "scripts/timer.sh").click();
    await inView(page.getByRole("heading", { name: "scripts/timer.sh" }));
    assert.equal(await page.locator("dl a[aria-current]").textContent(), "scripts/timer.sh");
    await link(page, "references/notes.md").click();
    await link(page, "Back").click();
    await link(page, "the old way").click();
    await page.getByRole("heading", { name: "old", level: 2 }).waitFor();
  });

  test(`${screen}: each client has a config to copy, with the token`, async (t) => {
    const page = await visit(t, "skills");
    await link(page, "Connect an agent").click();
    await page.getByRole("button", { name: "Copy the config" }).click();
    const copied = JSON.parse(await page.evaluate(() => navigator.clipboard.readText()));
    assert.deepEqual(copied.mcpServers.skills, { type: "http", url: `${url}/mcp`, headers: { Authorization: "Bearer ${SKILLBAKE_TOKEN}" } });
    await look(page, "connect");
    await page.getByLabel("Your client").selectOption("codex");
    assert.match(await page.locator("#config").innerText(), /bearer_token_env_var = "SKILLBAKE_TOKEN"/);
    assert.ok(!(await page.content()).includes(token));
  });

  test(`${screen}: a call shows its progress and its failure, and keeps the form`, async (t) => {
    const page = await visit(t, "tools/guide");
    const call = () => page.getByRole("button", { name: "Call" }).click();
    await page.getByLabel("instruction").fill("Brew this");
    assert.doesNotMatch(await page.locator("form").innerText(), /undefined/);
    await page.getByLabel(/^phase/).selectOption("pour");
    await page.getByLabel(/^options/).fill('{"cups": 2}');
    await call();
    await page.locator("#result", { hasText: /Pour it[^]*cups/ }).waitFor();

    const { promise: seen, resolve: see } = Promise.withResolvers();
    await page.route("**/tools/guide", (route) => seen.then(() => route.fulfill({ status: 502, contentType: "text/html", body: "<h1>Bad Gateway</h1>" })));
    await call();
    await page.getByText("Calling…").waitFor();
    see();
    await page.getByRole("alert").getByText(/proxy in front of it, failed with status 502/).waitFor();
    assert.equal(await page.locator("#result").count(), 0);
    await page.unrouteAll();
    await page.context().setOffline(true);
    await call();
    await page.getByRole("alert").getByText(/cannot be reached/).waitFor();
    assert.equal(await page.getByLabel("instruction").inputValue(), "Brew this");
    await look(page, "failure");
  });

  test(`${screen}: counts are true, the list goes on, and a link holds the query`, async (t) => {
    const page = await visit(t, "skills");
    for (const shown of [50, 100, 150, 200]) {
      await page.getByText(`234 found, ${shown} shown`).waitFor();
      await page.getByRole("button", { name: "Show more" }).click();
    }
    await page.getByText("234 found", { exact: true }).waitFor();
    assert.equal(new Set(await page.locator("#hits a").allTextContents()).size, 234);
    await page.getByLabel("Search").last().fill("supper");
    await page.getByText("230 found, 50 shown").waitFor();
    await page.reload();
    await page.getByText("230 found, 50 shown").waitFor();
    await look(page, "search");
    await page.locator("#hits a").first().click();
    await page.locator("article").waitFor();
    assert.match(page.url(), /skills\/dish-\d+\?q=supper$/);
  });

  test(`${screen}: the content is near by keyboard, errors are for people, and one can sign out`, async (t) => {
    const page = await visit(t, "skills/guide");
    await page.reload();
    await page.locator("article").waitFor();
    for (let tabs = 0; (await page.evaluate(() => document.activeElement.textContent)) !== "Try it"; tabs++) {
      assert.ok(tabs < 8, "the content is too many presses of Tab away");
      await page.keyboard.press("Tab");
    }
    await page.goto(`${url}/#/skills/giude`);
    assert.equal(await page.getByRole("alert").innerText(), "There is no skill named giude. Did you mean guide?");
    await page.getByRole("button", { name: "Sign out" }).click();
    await page.goto(`${url}/#/skills`);
    await page.reload();
    await page.getByLabel("Your token").waitFor();
    assert.equal(await page.getByRole("alert").count(), 0);
    await page.goto(`${url}/#/usage`);
    await page.getByLabel("Your token").waitFor();
    await look(page, "signed-out");
  });

  test(`${screen}: the auditor's report is a page with charts`, async (t) => {
    execFileSync(server, ["audit", "report", audit]);
    const page = await open(t, pathToFileURL(join(audit, "reports/compliance-report.html")).href, { viewport });
    assert.ok((await page.locator(".columns div").first().boundingBox()).height > 100);
    assert.ok((await page.locator(".bars div").first().boundingBox()).width > 50);
    await page.getByRole("row", { name: /guide.* ann.* 2\.1\.0 sha256:/ }).waitFor();
    await look(page, "report");
  });
}
