import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fixture, startGame, until } from "./harness/game.js";
import { assertFits, openPage, PHONE } from "./harness/page.js";

test("left data is restored to the mod that has its id", async (t) => {
  const game = await startGame(t, { mods: [fixture("marker")] });
  const page = await openPage(t, `${game.url}/?tab=mods`, PHONE);
  const word = page.getByLabel("Word");
  await game.grpc("Game/UpdateMod", { modId: "marker", options: { word: { text: "mine" } } });
  const directory = join(game.modsDir, "marker");
  const manifest = JSON.parse(readFileSync(join(directory, "mod.json"), "utf8"));
  const staged = join(game.modsDir, "..", "staged");
  cpSync(directory, staged, { recursive: true });
  writeFileSync(join(staged, "mod.json"), JSON.stringify({ ...manifest, name: "Pen" }));
  rmSync(directory, { recursive: true });
  await page.locator("#left-data").waitFor();
  const restore = page.getByRole("button", { name: "Restore" });
  assert.equal(await restore.count(), 0);

  cpSync(staged, directory, { recursive: true });
  await until(async () => await word.inputValue() === "hello");
  await assertFits(page);
  await restore.click();
  await until(async () => await word.inputValue() === "mine");
});

test("a removal offers to delete old copies", async (t) => {
  const game = await startGame(t, { mods: [fixture("marker")] });
  const copy = join(game.dataDir, "replaced-1");
  mkdirSync(join(copy, "journals"), { recursive: true });
  await game.restart();
  const page = await openPage(t, `${game.url}/?tab=mods`, PHONE);
  await page.getByText("Old copies of your data").waitFor();
  await page.getByRole("button", { name: "Remove data" }).click();
  const deleteCopies = page.getByRole("button", { name: "Remove, and delete all old copies" });
  await deleteCopies.waitFor();
  await assertFits(page);
  await deleteCopies.click();
  await page.locator("#data-copies").waitFor({ state: "detached" });
  assert.equal(existsSync(copy), false);
});
