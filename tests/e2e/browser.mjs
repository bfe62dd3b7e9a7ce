// Headless Chromium for the tests of pages. With SCREENSHOTS set to a folder, it saves pictures there.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after } from "node:test";

import { chromium } from "playwright-core";

const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
after(() => browser.close());

// The page may reach its own origin, and `alsoAt`.
export async function open(t, address, { alsoAt, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 1200, height: 760 }, ...options });
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()));
  page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => [new URL(address).origin, alsoAt].includes(new URL(request.url()).origin) || faults.push(request.url()));
  t.after(() => context.close());
  t.after(() => assert.deepEqual(faults, []));
  page.setDefaultTimeout(15_000);
  await page.goto(address);
  return page;
}

export async function picture(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
}
