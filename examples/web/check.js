// Tries the built pages in a headless Chromium, which is the one on the PATH unless CHROMIUM names another.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import sirv from "sirv";

const server = createServer(sirv("page", { dev: true })).listen(0, "127.0.0.1");
await once(server, "listening");
const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim();
const browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader"] });
after(() => Promise.all([browser.close(), server.close()]));

async function open(context, path) {
  const page = await browser.newPage({ viewport: { width: 800, height: 600 } });
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => assert.fail(error));
  context.after(() => page.close());
  await page.goto(`http://127.0.0.1:${server.address().port}/${path}`);
  return page;
}

test("the wasm is under 1 MB gzipped", (context) => {
  const { length } = gzipSync(readFileSync("page/pkg/jostle_web_bg.wasm"));
  context.diagnostic(`${length} bytes`);
  assert(length < 1e6);
});

test("the pit settles, and the pointer stirs it", async (context) => {
  const page = await open(context, "");
  await page.getByText(/10000 balls, \d{4} moving/).waitFor();
  await page.getByText(", 0 moving").waitFor();
  await page.mouse.move(250, 300);
  await page.getByText(/\d{3} moving/).waitFor();
  await page.mouse.move(550, 300);
  await page.waitForTimeout(3000);
  await page.screenshot({ path: "../../target/web.png" });
});

test("the pinned hash is the native one", async (context) => {
  const page = await open(context, "?balls=1");
  await page.getByText("1 balls").waitFor();
  assert(await page.evaluate(async () => (await import("./pkg/jostle_web.js")).has_pinned_hash()));
});

test("both engines finish the race with a pile", async (context) => {
  const result = await (await open(context, "race.html")).getByText("ratio").textContent();
  context.diagnostic(result);
  const [own, peer] = [...result.matchAll(/height of (\S+)/g)].map((match) => Number(match[1]));
  assert(Math.abs(own / peer - 1) < 0.05);
});
