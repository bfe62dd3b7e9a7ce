// The web page: its main path, and its safety.
/* global document, getComputedStyle, innerWidth */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";

import { open, picture } from "./browser.mjs";
import { build, host, root, scratch, write } from "./setup.mjs";

const { url } = await host(build(join(root, "skills"), "--http"));

test("by keyboard alone: search, read, open a file, try the tool, see the usage", async (t) => {
  const page = await open(t, url);
  const press = async (name) => {
    for (let tabs = 0; (await page.evaluate(() => document.activeElement.textContent)) !== name; tabs++) {
      assert.ok(tabs < 100, `Tab does not reach ${name}`);
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
  };
  await page.getByText("48 found").waitFor();
  await page.keyboard.press("/");
  await page.keyboard.type("security review");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Security Review", level: 2 }).waitFor();
  assert.match(await page.locator("dl").innerText(), /Passed the gate with no finding[^]*sha256:[^]*MIT[^]*security-auditor/);
  await picture(page, "skill");
  await press("phases/report.md");
  await page.getByRole("heading", { name: "Quality Gate" }).waitFor();
  await page.getByRole("main").focus();
  await press("Try it");
  await page.getByLabel("instruction").waitFor();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Tab");
  await page.keyboard.type("Review <b>this</b>");
  await press("Call");
  await page.getByText(/Your Task[^]*Review <b>this<\/b>/).waitFor();
  await picture(page, "tool");
  await page.getByRole("link", { name: "Skills", exact: true }).focus();
  await press("Usage");
  await page.getByRole("rowheader", { name: "security-review" }).waitFor();
  assert.ok((await page.locator(".bar").first().boundingBox()).width > 100);
  await picture(page, "usage");
});

test("in the dark and on a narrow screen, nothing overflows", async (t) => {
  const page = await open(t, `${url}/#/skills/unit-testing`, { colorScheme: "dark", viewport: { width: 360, height: 720 } });
  await page.locator("article table").waitFor();
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(25, 24, 22)");
  await picture(page, "narrow");
  for (const [link, shown] of [["Connect an agent", "#config"], ["Try a tool", "form"], ["Usage", ".columns"], ["Skills", "#hits a"]]) {
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    await page.getByRole("link", { name: link, exact: true }).click();
    await page.locator(shown).first().waitFor();
  }
});

test("a skill's text stays text, behind a token", async (t) => {
  const markup = '<img src=x onerror="alert(1)"><script>alert(2)</script>';
  const body = `# T ${markup}\n\n${markup}\n\n[a](javascript:alert(3)) [b](data:text/html,x) <javascript:alert(4)> ![c](http://127.0.0.1:9/c.png) [d](notes.html)`;
  write(join(scratch, "hostile/trap/SKILL.md"), `---\nname: trap\ndescription: ${markup}\ncategory: <i>x</i>\n---\n${body}`);
  write(join(scratch, "hostile/trap/notes.html"), markup);
  const server = build(join(scratch, "hostile"), "--profile", "standard", "--http");
  const tokens = join(scratch, "tokens");
  const token = execFileSync(server, ["token", "reader", "--tokens", tokens], { encoding: "utf8", stdio: "pipe" }).trim();
  const page = await open(t, `${(await host(server, "--tokens", tokens)).url}/#/skills/trap`);
  for (const attempt of ["wrong", token]) {
    await page.getByLabel("Your token").fill(attempt);
    await page.keyboard.press("Enter");
    await page.locator(attempt === token ? "article" : "[role=alert]").waitFor();
  }
  assert.equal(await page.locator("body img, body script, body i").count(), 0);
  assert.deepEqual(await page.locator("article a").evaluateAll((links) => links.map((link) => link.getAttribute("href"))), ["http://127.0.0.1:9/c.png", "#/skills/trap/notes.html"]);
  await page.getByRole("link", { name: "d", exact: true }).click();
  await page.locator("article[aria-label='notes.html']", { hasText: markup }).waitFor();
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Download" }).click()]);
  assert.equal(download.suggestedFilename(), "trap.tar.gz");
});
