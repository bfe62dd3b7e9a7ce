// The web page when lists are long, people go back, tokens end, and the network misbehaves.
/* global document, innerWidth, scrollY, scrollTo */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

import { open, picture } from "./browser.mjs";
import { build, host, scratch, write } from "./setup.mjs";

const library = join(scratch, "library");
const filler = "A line of the method.\n\n".repeat(80);
const rewritten = `---\nname: Green Tea\ndescription: Use when: it rains\nversion: 1.10\ntags:\n  - hot\n  - leaves\n  - slow\n---\nFirst.\nSee [this](gone.md).\nLast.\n`;
write(join(library, "skillbake.toml"), 'profile = "standard"\n[team.bar]\nskills = ["*"]\n');
write(join(library, "green-tea/SKILL.md"), rewritten);
write(join(library, "feast/SKILL.md"), `---\nname: feast\ndescription: Cooks a feast.\nphases: [plan, cook]\n---\nStart with [the plan](phases/plan.md).\n\n${filler}End with [tea](../green-tea/SKILL.md).\n`);
for (const phase of ["plan", "cook"]) write(join(library, `feast/phases/${phase}.md`), `Now ${phase}.`);
for (let number = 0; number < 150; number++) write(join(library, `feast/scripts/course-${number}.sh`), "#!/bin/sh\ntrue\n");

const server = build(library, "--http");
const [tokens, audit] = [join(scratch, "tokens"), join(scratch, "audit")];
const issue = (...args) => execFileSync(server, ["token", ...args, "--tokens", tokens], { encoding: "utf8", stdio: "pipe" }).trim();
const [ann, scoped, ...doomed] = [issue("ann"), issue("bob", "--team", "bar"), issue("doomed-0"), issue("doomed-1")];
const { url } = await host(server, "--tokens", tokens, "--audit", audit);
const phone = { width: 360, height: 720 };
const link = (page, name) => page.getByRole("link", { name, exact: true });
const press = (page, name) => page.getByRole("button", { name }).click();
const call = (token, name) => fetch(`${url}/tools/${name}`, { method: "POST", headers: { authorization: `Bearer ${token}` }, body: '{"instruction": "x"}' });

async function visit(t, place, { token = ann, ...options } = {}) {
  const page = await open(t, `${url}/#/${place}`, options);
  await page.getByLabel("Your token").fill(token);
  await page.keyboard.press("Enter");
  await page.getByText("signed in as").waitFor();
  return page;
}

test("a finding's link marks its own line, and a rewritten version keeps its zero", async (t) => {
  const page = await visit(t, "skills/green-tea?source=1");
  assert.match(await page.locator(".source").innerText(), /name: "green-tea"[^]*version: 1\.10\n/);
  await link(page, "SKILL.md:11").click();
  assert.equal(await page.locator(".source .wanted").textContent(), "See [this](gone.md).\n");
  assert.equal(await page.locator(".source").textContent(), rewritten);
  await picture(page, "finding");
});

for (const [screen, viewport] of [["desk", { width: 1200, height: 760 }], ["phone", phone]]) {
  test(`${screen}: long lists are folded, a listed skill has its phases, and a call's answer is in view`, async (t) => {
    const page = await visit(t, "skills/feast", { viewport });
    assert.ok((await page.locator("article").boundingBox()).y < 1.5 * viewport.height);
    await picture(page, `${screen}-folded`);
    await page.locator("summary", { hasText: "and 149 more" }).click();
    await link(page, "scripts/course-99.sh").click();
    await page.locator("article[aria-label='scripts/course-99.sh']").waitFor();
    await link(page, "Try a tool").click();
    await page.getByLabel("Tool", { exact: true }).selectOption("feast");
    await page.getByLabel(/^phase/).selectOption("cook");
    await page.getByLabel("instruction").fill("For ten");
    await press(page, "Call");
    await page.locator("#result", { hasText: "Now cook." }).waitFor();
    assert.ok((await page.locator("#result").boundingBox()).y < viewport.height / 2);
    await picture(page, `${screen}-answer`);
  });
}

test("Back finds the place and the form as they were left", async (t) => {
  const page = await visit(t, "tools/feast");
  await page.getByLabel("instruction").fill("Half typed");
  await page.getByLabel(/^phase/).selectOption("plan");
  await link(page, "Skills").click();
  await page.locator("#hits a", { hasText: "feast" }).click();
  await link(page, "tea").scrollIntoViewIfNeeded();
  const left = await page.evaluate(() => scrollY);
  await link(page, "tea").click();
  await page.locator("article", { hasText: "Last." }).waitFor();
  await page.goBack();
  await link(page, "tea").waitFor();
  assert.ok(left > 1000 && (await page.evaluate(() => scrollY)) === left);
  await page.evaluate(() => scrollTo(0, 0));
  await page.goBack();
  await page.goBack();
  assert.deepEqual([await page.getByLabel("instruction").inputValue(), await page.getByLabel(/^phase/).inputValue()], ["Half typed", "plan"]);
});

test("a skill's links keep a search that was typed after it was opened", async (t) => {
  const page = await visit(t, "skills/feast?q=feast");
  await link(page, "the plan").waitFor();
  await page.getByRole("searchbox").fill("rains");
  await link(page, "the plan").click();
  await page.locator("article", { hasText: "Now plan." }).waitFor();
  assert.equal(await page.getByRole("searchbox").inputValue(), "rains");
});

test("a pasted header signs in, a new tab is signed in, and signing out ends both", async (t) => {
  const page = await visit(t, "skills", { token: ` Authorization: Bearer ${ann} ` });
  const tab = await page.context().newPage();
  await tab.goto(`${url}/#/skills/feast`);
  await tab.locator("article").waitFor();
  await press(tab, "Sign out");
  await page.getByLabel("Your token").fill(`Bearer ${ann}`);
  await page.keyboard.press("Enter");
  await tab.locator("article").waitFor();
});

for (const [number, [place, button]] of [["skills/feast", "Download"], ["tools/feast", "Call"]].entries()) {
  test(`a revoked token is signed out by ${button}`, async (t) => {
    const page = await visit(t, place, { token: doomed[number] });
    await page.getByRole("button", { name: button }).waitFor();
    if (button === "Call") await page.getByLabel("instruction").fill("Keep this");
    issue("--revoke", `doomed-${number}`);
    while ((await call(doomed[number], "absent")).status !== 401) await sleep(100);
    await press(page, button);
    await page.getByRole("alert").getByText(/was refused/).waitFor();
    assert.doesNotMatch(await page.locator("body").innerText(), /feast/);
    await page.getByLabel("Your token").fill(ann);
    await page.keyboard.press("Enter");
    if (button === "Call") assert.equal(await page.getByLabel("instruction").inputValue(), "Keep this");
  });
}

test("usage refreshes, and says that a scoped token sees only its own", async (t) => {
  const page = await visit(t, "usage", { token: scoped });
  await page.getByText("only the calls that were made within your own scope: team bar").waitFor();
  await call(scoped, "green-tea");
  await page.getByRole("rowheader", { name: "green-tea" }).waitFor();
  await picture(page, "usage-scoped");
  const whole = await visit(t, "usage");
  await whole.locator(".columns").waitFor();
  assert.equal(await whole.getByText("your own scope").count(), 0);
});

test("a reply that stalls halfway is given up, and a proxy's login page is not saved", async (t) => {
  let answer;
  const proxy = createServer(async (request, response) => {
    if (request.url.endsWith("/archive")) return answer(response);
    const real = await fetch(url + request.url, { headers: { authorization: request.headers.authorization ?? "" } });
    response.writeHead(real.status, { "content-type": real.headers.get("content-type") }).end(Buffer.from(await real.arrayBuffer()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close().closeAllConnections());
  const page = await open(t, `http://127.0.0.1:${proxy.address().port}/#/skills/feast`);
  await page.clock.install();
  page.on("download", () => assert.fail("something was saved"));
  await page.getByLabel("Your token").fill(ann);
  await page.keyboard.press("Enter");
  answer = (response) => response.writeHead(200, { "content-type": "text/html" }).end("<h1>Log in</h1>");
  await press(page, "Download");
  await page.getByText(/a proxy that wants you to log in/).waitFor();
  answer = (response) => response.writeHead(200, { "content-type": "application/gzip" }).write(Buffer.from([31, 139]));
  await Promise.all([page.waitForResponse(/archive/), press(page, "Download")]);
  const gaveUp = page.getByText(/did not answer in time/);
  for (let waits = 0; waits < 5 && !(await gaveUp.isVisible()); waits++) await page.clock.fastForward(31_000);
  await gaveUp.waitFor();
});

test("on a phone, every cell of the report is in sight", async (t) => {
  await call(ann, "green-tea");
  execFileSync(server, ["audit", "report", audit]);
  const page = await open(t, pathToFileURL(join(audit, "reports/compliance-report.html")).href, { viewport: phone });
  const edges = await page.evaluate(() => [...document.querySelectorAll("td")].map((cell) => cell.getBoundingClientRect().right - innerWidth));
  assert.ok(edges.length > 50 && Math.max(...edges) <= 0);
  await picture(page, "phone-report-top");
});
