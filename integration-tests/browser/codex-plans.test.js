// A plan with a Litematica schematic.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { signIn, start } from "./harness/codex.js";
import { example, until, withSecret } from "./harness/game.js";
import { openPage } from "./harness/page.js";

const [WATER, TURF, PALM] = ["#3a86c8", "#7db85c", "#3f8248"];
const PLAN = "/codex/plan?key=block-world/hut";

/** The colours in the page's picture, once it has loaded. */
async function colors(page) {
  const drawing = await page.locator(".from-above").evaluate(async (image) => {
    await image.decode();
    return (await fetch(image.src)).text();
  }).catch(() => "");
  return [...new Set(drawing.match(/#\w{6}/g))].sort();
}

test("a plan shows what is discovered of it, and gives its file once all is", async (t) => {
  const game = await start(t);
  const report = (call, ids) =>
    game.admin("Report", {
      catalogue: "block-world",
      calls: ids.map((id) => ({ [call]: { id } })),
    });
  const statusOf = async (part) =>
    (await fetch(withSecret(`${game.url}/codex/plan${part}?key=block-world/hut`))).status;
  assert.deepEqual(await Promise.all(["", "/picture", "/file"].map(statusOf)), [404, 404, 404]);

  await report("progressionGivePlan", ["hut"]);
  await report("progressionDiscover", ["water"]);
  const page = await openPage(t, `${game.url}/codex/plans`);
  await page.getByRole("link", { name: "Stilt hut" }).click();
  await page.getByText("13 × 11 blocks, 9 high").waitFor();
  await page.getByText("Discover all of its materials").waitFor();
  assert.deepEqual(await page.locator(".plan .links > *").allInnerTexts(), ["Wa\nWater\n×92"]);
  assert.deepEqual(await colors(page), [WATER]);
  assert.equal(await statusOf("/file"), 403);

  await report("progressionDiscover", ["turf", "palm"]);
  await until(async () => `${await colors(page)}` === `${[WATER, PALM, TURF]}`);
  await report("progressionDiscover", ["sand", "clay", "lantern"]);
  const downloading = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download for Litematica" }).click();
  const download = await downloading;
  assert.equal(download.suggestedFilename(), "hut.litematic");
  assert.deepEqual(
    readFileSync(await download.path()),
    readFileSync(join(example("block-world"), "hut.litematic")),
  );
  await page.getByRole("link", { name: "Back" }).click();
  await page.waitForURL("**/codex/plans");
});

test("an operator sees every block of a plan, also one that no entry names", async (t) => {
  const game = await start(t);
  const page = await signIn(t, game, "keeper", true);
  await page.goto(`${game.url}${PLAN}&view=operator`);
  await page.getByText("Not received").waitFor();
  await page.getByText("minecraft:jungle_fence").waitFor();
  assert.equal(await page.locator(".plan .links > *").count(), 7);
  assert.equal((await colors(page)).length, 6);
  assert.equal(await page.locator("[download]").count(), 0);
});
