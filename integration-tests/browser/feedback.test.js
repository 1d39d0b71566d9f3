// What the screen does and says in answer to the player: keys, errors, warnings and the focus.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { advance, start } from "./harness/codex.js";
import { startGame, until } from "./harness/game.js";
import { openPage, PHONE } from "./harness/page.js";
import { chart, play } from "./harness/songs.js";

const [reef, tide] = [chart("Reef", { notes: 2000 }), chart("Tide", { notes: 2000 })];
const files = { "1.osu": reef.file, "2.osu": tide.file };
for (const lateMs of [0, 50, 80]) {
  files[`${lateMs}.orplay`] = play(reef, `Bot ${lateMs}`, () => lateMs);
}

test("a search, the down arrow and P play the chart that was found", async (t) => {
  const game = await startGame(t, { files });
  await game.grpc("Game/Select", { chartId: 1 });
  const page = await openPage(t, game.url);
  // Every key is pressed before the search's results arrive.
  await page.route("**/?search=*", (route) => setTimeout(300).then(() => route.continue()));
  for (const key of ["/", ..."none", "ArrowDown", "p"]) await page.keyboard.press(key);
  await page.getByText("Nothing matches").waitFor();
  await page.locator("#search:focus").fill("");
  assert.ok(!(await game.grpc("Game/GetState")).playing);

  for (const key of [..."tide", "ArrowDown", "p"]) await page.keyboard.press(key);
  await page.waitForURL("**/play");
  assert.equal(await page.locator("h1").textContent(), "Tide");
});

test("an error is in the player's language, and goes when a retry succeeds", async (t) => {
  const game = await startGame(t, { files });
  await game.grpc("Game/UpdateSettings", { language: "fr" });
  const page = await openPage(t, game.url);
  // No toast may go by its timeout.
  await page.evaluate(() => {
    const { setTimeout } = globalThis;
    globalThis.setTimeout = (run, delayMs) => delayMs > 2000 ? 0 : setTimeout(run, delayMs);
  });
  const [alert, rate] = [page.locator("#toast"), page.locator("[name=rate]")];
  await rate.fill("9");
  await rate.press("Enter");
  await alert.getByText("il faut un nombre de 0.5 à 3").waitFor();
  await until(async () => await rate.inputValue() === "1");
  assert.ok(await alert.isVisible());
  await rate.fill("2");
  await rate.press("Enter");
  await alert.waitFor({ state: "hidden" });

  await page.locator(".row").first().evaluate((row) => (row.value = 99, row.click()));
  await alert.getByText("Cet élément n’existe plus.", { exact: true }).waitFor();
  await game.stop();
  await alert.getByText("Le jeu ne répond").waitFor();
  await game.restart();
  await alert.waitFor({ state: "hidden" });

  await page.goto(`${game.url}/codex?page=x`);
  assert.doesNotMatch(await page.locator("#refusal").textContent(), /token|must/i);
  await page.goto(`${game.url}/?plays=x`);
  await page.getByText("2 partitions").waitFor();
});

test("the ranking names its order, and the focus survives a removal", async (t) => {
  const game = await startGame(t, { files });
  await game.grpc("Game/Select", { chartId: 1 });
  const page = await openPage(t, `${game.url}/?tab=leaderboard`);
  await page.getByText("Ranked by pp").waitFor();
  await page.getByLabel("Judgement").selectOption("quaver");
  await page.getByText("Ranked by accuracy").waitFor();

  await page.getByRole("button", { name: /details of the play of Bot 50/ }).press("Enter");
  await page.getByRole("button", { name: "Remove play" }).press("Enter");
  await page.getByRole("button", { name: "Remove", exact: true }).press("Enter");
  await page.locator("#plays li", { hasText: "Bot 80" }).locator(":focus").waitFor();

  await page.getByRole("tab", { name: "Info" }).click();
  await page.getByRole("button", { name: "Remove chart" }).press("Enter");
  await page.getByRole("button", { name: "Remove", exact: true }).press("Enter");
  await page.locator("[role=tabpanel]:focus").getByText("Choose a chart").waitFor();
});

test("the codex keeps the focus, warns before a costly Clear, and shows no key", async (t) => {
  const game = await start(t);
  await advance(game);
  const calls = [{ progressionAward: { id: "wet-feet" } }];
  await game.admin("Report", { catalogue: "block-world", calls });
  for (const id of ["rambler", "wet-feet"]) {
    await game.grpc("Progression/PinFeat", { feat: `block-world/${id}` });
  }
  const favourite = { category: "block-world/creatures", entry: "block-world/parrot" };
  await game.grpc("Progression/SetFavourite", favourite);
  const page = await openPage(t, `${game.url}/codex/quests`, PHONE);
  await page.locator(".goal form button").first().press("Enter");
  await page.locator(".goal.claimed:focus").waitFor();

  await page.goto(`${game.url}/codex/passport`);
  await page.getByRole("button", { name: "Unpin" }).first().press("Enter");
  await page.locator(".feat", { hasText: "Wet feet" }).locator("button:focus").waitFor();

  const [dialog, parrot] = [page.getByRole("dialog"), page.getByRole("link", { name: "Parrot" })];
  for (const [answer, parrotCount] of [["Cancel", 1], ["Clear", 0]]) {
    await page.getByRole("button", { name: "Clear" }).click();
    await dialog.getByText(/cannot choose again, even the same one, until \d{4}-/).waitFor();
    await dialog.getByRole("button", { name: answer }).click();
    await page.locator("dialog").waitFor({ state: "detached" });
    assert.equal(await parrot.count(), parrotCount);
  }

  await game.grpc("Game/UpdateMod", { modId: "block-world", enabled: false });
  await page.getByText("Block World · Its mod is off").waitFor();
  assert.deepEqual(await page.locator("#pinned strong").allTextContents(), ["Wet feet"]);
});
