// The example mods that read the library, as a player meets them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { example, startGame, until } from "./harness/game.js";
import { assertFits, openPage, PHONE } from "./harness/page.js";
import { chart, play } from "./harness/songs.js";

const [reef, tide] = [chart("Reef"), chart("Tide", { gapMs: 120 })];
const files = {
  "1.osu": reef.file,
  "2.osu": tide.file,
  "bot.orplay": play(reef, "Steady Bot", () => 2),
  "own.orplay": play(reef, "Player", (note) => note % 4 === 1 ? 60 : -10),
};
const selected = async (game) => (await game.grpc("Game/GetState")).selected.title;

test("play analysis shows the play that is clicked", async (t) => {
  const game = await startGame(t, { mods: [example("play-analysis")], files });
  await game.grpc("Game/Select", { chartId: 1 });
  const page = await openPage(t, `${game.url}/?tab=play-analysis/analysis`, PHONE);
  const tab = page.getByRole("tabpanel");
  await tab.getByText("2.0", { exact: true }).first().waitFor();
  await tab.getByRole("button", { name: "#2 Player" }).click();
  await tab.getByText("7.5", { exact: true }).waitFor();
  await assertFits(page);
});

test("the profile lists the player's plays alone, in their language", async (t) => {
  const game = await startGame(t, { mods: [example("profile")], files });
  await game.grpc("Game/Select", { chartId: 2 });
  await game.grpc("Game/UpdateSettings", { language: "fr" });
  const page = await openPage(t, `${game.url}/?tab=profile/profile`);
  const tab = page.getByRole("tabpanel");
  await tab.getByText("Meilleures parties").waitFor();
  await tab.getByRole("button", { name: "Reef" }).click();
  await until(async () => await selected(game) === "Reef");
  assert.equal(await tab.locator("tbody tr").count(), 1);
});

test("play next suggests what has not been played, and selects it", async (t) => {
  const game = await startGame(t, { mods: ["play-next", "chart-math"].map(example), files });
  await game.grpc("Game/Select", { chartId: 1 });
  const page = await openPage(t, `${game.url}/?tab=play-next/next`);
  await page.getByRole("tabpanel").locator("tbody tr").first().getByRole("button").click();
  await until(async () => await selected(game) === "Tide");
});

test("the counter ends at the ranking's value, and the pacemaker races no bot", async (t) => {
  const mods = ["live-pp", "pacemaker"];
  const game = await startGame(t, { mods: mods.map(example), files });
  for (const modId of mods) {
    await game.grpc("Game/UpdateMod", { modId, permissions: { stage: true } });
  }
  const { entries } = await game.grpc("Leaderboard/Query", { chartId: 1 });
  const drawn = async () => {
    const { layers } = await game.grpc("Game/GetStage");
    return layers.map(({ shapes }) => shapes[0].text.text).join(" | ");
  };
  const worth = ({ performance }) => `${Math.round(performance)} pp`;
  for (const [entry, pace] of [[entries[1], " | +0.00%"], [entries[0], ""]]) {
    await game.grpc("Game/Play", { replayId: entry.replayId, speed: 4, wait: true });
    let seen;
    await until(async () => (seen = await drawn()) === worth(entry) + pace, () => seen);
  }
});

test("the examples follow imports and removals", async (t) => {
  const mods = ["personal-best", "profile", "play-analysis", "play-next", "chart-math"];
  const { "own.orplay": ownPlay, ...otherFiles } = files;
  const game = await startGame(t, { mods: mods.map(example), files: otherFiles });
  await game.grpc("Game/Select", { chartId: 1 });
  await game.grpc("Game/UpdateSettings", { playerName: "Player " });
  const page = await openPage(t, game.url);
  /** Waits until each tab's text does, or does not, match its pattern. */
  async function expectTabs(isExpected, patterns) {
    for (const [name, pattern] of Object.entries(patterns)) {
      await page.getByRole("tab", { name }).click();
      const getText = () => page.getByRole("tabpanel", { name }).innerText();
      await until(async () => pattern.test(await getText()) === isExpected, () => name);
    }
  }
  const ownPlaySigns = {
    Leaderboard: /Next to beat\s+Steady Bot/,
    Profile: /Reef/,
    Analysis: /#2 Player/,
  };
  await game.importFiles({ "own.orplay": ownPlay });
  await expectTabs(true, { ...ownPlaySigns, "Play next": /Reef/ });

  const [, { replayId }] = (await game.grpc("Leaderboard/Query", { chartId: 1 })).entries;
  await page.getByRole("tab", { name: "Analysis" }).click();
  await page.getByRole("button", { name: "#2 Player" }).click();
  await page.locator("tr[aria-current]", { hasText: "#2 Player" }).waitFor();
  await game.grpc("Library/Remove", { replayIds: [replayId] });
  await page.locator("tr[aria-current]", { hasText: "#1 Steady Bot" }).waitFor();
  await expectTabs(false, ownPlaySigns);

  await game.grpc("Library/Remove", { chartIds: [1] });
  await expectTabs(false, { "Play next": /Reef/, Analysis: /Steady Bot/, Progress: /No play yet/ });
});

test("play analysis reaches a play past rank 100", async (t) => {
  const many = { "1.osu": reef.file };
  for (let rank = 1; rank <= 105; rank++) {
    many[`${rank}.orplay`] = play(reef, `Bot ${rank}`, () => 0, { playedAtMs: rank });
  }
  const game = await startGame(t, { mods: [example("play-analysis")], files: many });
  await game.grpc("Game/Select", { chartId: 1 });
  const page = await openPage(t, `${game.url}/?tab=play-analysis/analysis`);
  await page.locator(".plot").getByText("0:04", { exact: true }).waitFor();
  await page.getByRole("button", { name: "Next" }).click();
  await page.getByRole("button", { name: "#104 Bot 104" }).click();
  await page.getByRole("definition").getByText("#104 Bot 104").waitFor();
});
