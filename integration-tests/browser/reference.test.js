// The pages that `outrigger docs` writes, opened from file://.

import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { runOutrigger } from "./harness/game.js";
import { newBrowser, PHONE } from "./harness/page.js";

/** @type {(t: import("node:test").TestContext, contract: string) => Promise<string>} */
async function generateReference(t, contract) {
  const directory = mkdtempSync(join(tmpdir(), "outrigger-reference-"));
  t.after(() => rmSync(directory, { recursive: true }));
  const contractPath = join(import.meta.dirname, "../..", contract);
  await runOutrigger("docs", "--game", contractPath, "--out", directory);
  return directory;
}

/** @type {(directory: string) => Map<string, string>} Each page's HTML by its file name. */
function readPages(directory) {
  const names = readdirSync(directory).filter((name) => name.endsWith(".html"));
  return new Map(names.map((name) => [name, readFileSync(join(directory, name), "utf8")]));
}

test("a modder finds Arena's call by a field, with its bounds and permission", async (t) => {
  const directory = await generateReference(t, "game-client/arena/arena.proto");
  const page = await newBrowser(t);
  await page.goto(pathToFileURL(join(directory, "index.html")).href);
  await page.keyboard.press("/");
  await page.keyboard.type("STRENGTH camera");
  await page.keyboard.press("Enter");
  await page.waitForURL(/calls\.html#camera\.shake$/);
  const text = await page.locator("section:target").innerText();
  for (const part of ["camera.shake(argument: Shake): void", "permission camera", "from 0 to 1"]) {
    assert.ok(text.includes(part), `expected ${part} in ${text}`);
  }
  // This result is on the page that is already open.
  await page.getByRole("searchbox").fill("inventory.count");
  await page.locator("#search-results a").first().click();
  await page.locator("section:target").getByRole("link", { name: "Count", exact: true }).click();
  await page.waitForURL(/types\.html#Count$/);

  await page.setViewportSize(PHONE);
  for (const name of readPages(directory).keys()) {
    await page.goto(pathToFileURL(join(directory, name)).href);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), name);
  }
});

test("a reference has only its game's kits, and every link has a target", async (t) => {
  for (
    const [contract, hasKits] of [
      ["game-client/arena/arena.proto", false],
      ["integration-tests/benches/bench.proto", true],
    ]
  ) {
    const pages = readPages(await generateReference(t, contract));
    const html = [...pages.values()].join("");
    assert.ok(html.includes("values.set(key: string") && html.includes('id="Panel"'));
    for (const name of ["chart.selected", "progression.discover", "LeaderboardPanel"]) {
      assert.equal(html.includes(name), hasKits, `${name} in ${contract}`);
    }
    for (const [, file, id] of html.matchAll(/href="([\w-]+\.html)#([^"]+)"/g)) {
      assert.ok(pages.get(file).includes(`id="${id}"`), `${file}#${id}`);
    }
  }
});

test("a comment stays text, on its page and in the search results", async (t) => {
  const directory = await generateReference(t, "integration-tests/engines/typed/game.proto");
  const page = await newBrowser(t);
  await page.goto(pathToFileURL(join(directory, "events.html")).href);
  const comment = '</summary> <b>&amp; [b]x[/b] */ "';
  assert.ok((await page.locator("main").innerText()).includes(comment));
  await page.getByRole("searchbox").fill("<b>");
  assert.ok((await page.locator("#search-results").innerText()).includes(comment));
  assert.equal(await page.locator("b").count(), 0);
});
