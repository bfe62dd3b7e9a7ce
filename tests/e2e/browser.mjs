// Headless Chromium for the tests of pages. With SCREENSHOTS set to a folder, it saves pictures there.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after } from "node:test";

import { chromium } from "playwright-core";

const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
after(() => browser.close());

export async function open(t, address, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 760 }, ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()));
  page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => new URL(request.url()).origin === new URL(address).origin || faults.push(request.url()));
  t.after(() => assert.deepEqual(faults, []));
  page.setDefaultTimeout(15_000);
  await page.goto(address);
  return page;
}

export async function picture(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
}
