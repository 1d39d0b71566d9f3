import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fixture, startGame, until } from "./harness/game.js";
import { assertFits, assertInView, openPage, PHONE } from "./harness/page.js";
import { chart, play } from "./harness/songs.js";

/** Asks for a removal, which must name its `subject`, and gives an `answer`. */
async function remove(page, what, subject, answer = "Remove") {
  await page.getByRole("button", { name: `Remove ${what}` }).click();
  const question = page.getByRole("dialog", { name: /\?$/ });
  await assertInView(question.getByText(subject));
  assert.equal(await page.locator(":focus").textContent(), "Cancel");
  await assertFits(page);
  await question.getByRole("button", { name: answer, exact: true }).click();
  await page.locator("#remove-dialog").waitFor({ state: "detached" });
}

test("a play and a chart are removed, once that is confirmed", async (t) => {
  const song = chart("Song", { notes: 2000 });
  const files = {
    "a.osu": song.file,
    "b.osu": chart("Other").file,
    "a.orplay": play(song, "Steady Bot", () => 0),
    "b.orplay": play(song, "Late Bot", () => 50),
  };
  const game = await startGame(t, { files });
  const ranked = async () =>
    (await game.grpc("Leaderboard/Query", { chartId: 1 })).entries.map((play) => play.playerName);
  await game.grpc("Game/Select", { chartId: 1 });
  const page = await openPage(t, `${game.url}/?tab=leaderboard`, PHONE);
  await page.getByRole("button", { name: /details of the play of Steady Bot/ }).click();
  await remove(page, "play", "Steady Bot · 100.00%", "Cancel");
  assert.deepEqual(await ranked(), ["Steady Bot", "Late Bot"]);
  await remove(page, "play", "Steady Bot · 100.00%");
  await page.getByText("1 play", { exact: true }).waitFor();
  assert.deepEqual(await ranked(), ["Late Bot"]);
  await page.waitForURL(`${game.url}/?tab=leaderboard`);

  await game.grpc("Game/Play", { chartId: 1 });
  await page.getByRole("tab", { name: "Info" }).click();
  await remove(page, "chart", /^Song · .* · 1 play$/);
  await page.getByText("Choose a chart").waitFor();
  await until(async () => !(await game.grpc("Game/GetState")).playing);
  await game.restart();
  const { charts } = await game.grpc("Game/FindCharts");
  assert.deepEqual(charts.map((chart) => chart.title), ["Other"]);
});

test("a mod's data is removed, whether it is installed or not", async (t) => {
  const game = await startGame(t, { mods: [fixture("marker")] });
  const page = await openPage(t, `${game.url}/?tab=mods`, PHONE);
  const word = page.getByLabel("Word");
  const setWord = (text) =>
    game.grpc("Game/UpdateMod", { modId: "marker", options: { word: { text } } });
  await setWord("mine");
  await remove(page, "data", "Marker · marker", "Cancel");
  assert.equal(await word.inputValue(), "mine");
  await remove(page, "data", "Marker · marker");
  await until(async () => await word.inputValue() === "hello");

  await setWord("left");
  rmSync(join(game.modsDir, "marker"), { recursive: true });
  await page.getByText("Data of uninstalled mods").waitFor();
  await remove(page, "data", "Marker · marker");
  await page.locator("#left-data").waitFor({ state: "detached" });
  assert.deepEqual((await game.grpc("Game/GetState")).leftData, []);
});
