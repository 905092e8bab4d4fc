// Read a page in Firefox, which Playwright cannot drive: npm run firefox -- PAGE.html
import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

const url = pathToFileURL(process.argv[2]).href;
const downloads = mkdtempSync(join(tmpdir(), "explorer-"));
const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath: process.env.FIREFOX,
  defaultViewport: { width: 1280, height: 900 },
  extraPrefsFirefox: { "browser.download.folderList": 2, "browser.download.dir": downloads },
});
const faults = [];

after(async () => {
  await browser.close();
  rmSync(downloads, { recursive: true });
});

async function open(address) {
  const page = await browser.newPage();
  page.on("pageerror", (error) => faults.push(error.message));
  await page.goto(`${url}#${address}`);
  await page.waitForSelector("body[data-view]");
  return page;
}

async function saved(page, button, ending) {
  await page.$eval(button, (element) => element.click());
  for (let tries = 0; tries < 100; tries++) {
    await sleep(200);
    const name = readdirSync(downloads).find((each) => each.endsWith(ending));
    const text = name && readFileSync(join(downloads, name), "utf8");
    if (text) return text;
  }
  return assert.fail(`No file that ends in ${ending} was saved.`);
}

test("every view draws, on a desk and on a phone", async () => {
  const page = await open("");
  for (const width of [1280, 360]) {
    await page.setViewport({ width, height: 900 });
    for (const href of await page.$$eval("nav a", (tabs) => tabs.map((tab) => tab.getAttribute("href")))) {
      await page.click(`nav a[href="${href}"]`);
      const found = await page.evaluate(() => ({
        view: `#view=${document.body.dataset.view}`,
        isDrawn: Boolean(document.querySelector("figure svg *, td, .edits li, .notice")),
        hasNaN: Boolean(document.querySelector("[d*=NaN], [x=NaN], [y=NaN]")),
        fits: document.documentElement.scrollWidth <= innerWidth,
      }));
      assert.deepEqual(found, { view: href, isDrawn: true, hasNaN: false, fits: true });
    }
  }
});

test("the address and a saved figure follow a long drag", async () => {
  const page = await open("view=topic&topic=0");
  const period = await page.$eval(".sliders input", (slider) => {
    for (let step = 0; step <= 300; step++) {
      slider.value = (step * slider.max) / 400;
      slider.dispatchEvent(new Event("input"));
    }
    return slider.getAttribute("aria-valuetext").split(" · ")[0];
  });
  await page.waitForFunction((label) => location.hash.endsWith(`period=${label}`), {}, period);
  assert.match(await saved(page, "[data-figure=words-topic-0] .save", `${period}.svg`), new RegExp(`${period}; topic 0`));
});

test("two tabs keep each other's names", async () => {
  const tabs = [await open("view=edits"), await open("view=edits")];
  for (const [topic, page] of tabs.entries()) {
    await page.bringToFront();
    await page.locator(`[aria-label="Name of topic ${topic}"]`).fill(`Tab ${topic}`);
    await tabs[1 - topic].waitForSelector(`input[value="Tab ${topic}"]`);
  }
  assert.match(await saved(tabs[0], ".primary", "edits.yaml"), /0: "Tab 0"\n {2}1: "Tab 1"/);
});

test("no script failed", () => assert.deepEqual(faults, []));
