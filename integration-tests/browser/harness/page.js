// Opens the game's pages in real Chromium, and checks what must hold on all of them.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import process from "node:process";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { withSecret } from "./game.js";

export const PHONE = { width: 390, height: 844 };
export const SIDEWAYS = { width: 844, height: 390 };
export const DESKTOP = { width: 1440, height: 900 };

let browser;
after(async () => await (await browser)?.close());

function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const installed = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env.CHROMIUM ?? installed.find(existsSync);
  assert.ok(found, "no Chromium on PATH: run `make chromium`, or set CHROMIUM");
  return found;
}

/**
 * Opens a page as the game's owner: each `goto` carries the secret.
 * @param {import("node:test").TestContext} test
 * @param {string} url
 */
export async function openPage(test, url, viewport = DESKTOP) {
  const page = await newBrowser(test, viewport);
  const goto = page.goto.bind(page);
  page.goto = (url) => goto(withSecret(url));
  await page.goto(url);
  return page;
}

/**
 * Gives a page in a browser that has been nowhere, for the length of a test, which fails if a
 * script throws or breaks the page's content security policy.
 * @param {import("node:test").TestContext} test
 */
export async function newBrowser(test, viewport = DESKTOP) {
  browser ??= chromium.launch({ executablePath: findChromium() });
  const context = await (await browser).newContext({ viewport, reducedMotion: "reduce" });
  const errors = [];
  context.setDefaultTimeout(60_000);
  context.on("weberror", (thrown) => errors.push(thrown.error().message));
  context.on(
    "console",
    (line) => line.text().includes("Content Security") && errors.push(line.text()),
  );
  test.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  return await context.newPage();
}

/**
 * Opens another window of the same browser, which shares its connections and its cookies.
 * @param {import("playwright-core").Page} page
 * @param {string} url
 */
export async function openWindow(page, url) {
  const other = await page.context().newPage();
  await other.goto(withSecret(url));
  return other;
}

/**
 * Fails if anything sticks out of its box, if a word is split over two lines, or if a control is
 * smaller than 44 px.
 */
export async function assertFits(page, where = page.url()) {
  const problems = await page.evaluate(() => {
    const found = [];
    const name = (element) => element.outerHTML.slice(0, 120);
    const [root, range] = [document.documentElement, new Range()];
    if (root.scrollWidth > innerWidth || root.scrollHeight > innerHeight) {
      found.push("the page scrolls");
    }
    for (const element of document.querySelectorAll("body *")) {
      if (!element.checkVisibility() || element.closest("svg, option, .unseen")) continue;
      const { width, height } = element.getBoundingClientRect();
      const isControl = element.matches("a[href], button, select, input, summary");
      if (isControl && Math.min(width, height) < 43.9) {
        found.push(`${width}×${height}: ${name(element)}`);
      }
      // Text may end in an ellipsis, and the tab strip and tables are made to scroll sideways.
      const mayBeWider = getComputedStyle(element).textOverflow === "ellipsis" ||
        element.matches("input, [role=tablist], .scrolls");
      if (!mayBeWider && element.clientWidth > 0 && element.scrollWidth > element.clientWidth + 1) {
        found.push(`overflows: ${name(element)}`);
      }
      for (const text of element.childNodes) {
        if (text.nodeType !== Node.TEXT_NODE) continue;
        // A longer run of letters is no word, and may break anywhere.
        for (
          const { 0: word, index } of text.data.matchAll(/(?<!\S)[\p{sc=Latin}’]{2,16}(?!\S)/gu)
        ) {
          range.setStart(text, index);
          range.setEnd(text, index + word.length);
          const tops = [...range.getClientRects()].map(({ top }) => Math.round(top));
          if (new Set(tops).size > 1) found.push(`"${word}" is split: ${name(element)}`);
        }
      }
    }
    return found;
  });
  assert.deepEqual(problems, [], where);
}

/** Fails unless all of an element is on the screen, with nothing over its middle. */
export async function assertInView(locator) {
  const problem = await locator.evaluate((element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    if (left < 0 || top < 0 || right > innerWidth || bottom > innerHeight) return "off the screen";
    // What is drawn on top counts, whether or not it takes clicks.
    element.style.pointerEvents = "auto";
    const onTop = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
    return element.contains(onTop) ? null : `under ${onTop.outerHTML.slice(0, 80)}`;
  });
  assert.equal(problem, null, String(locator));
}
