// Several windows of one browser, which share its connections and its cookies.

import assert from "node:assert/strict";
import { test } from "node:test";
import { start } from "./harness/codex.js";
import { example, startGame, until } from "./harness/game.js";
import { openPage, openWindow } from "./harness/page.js";
import { chart } from "./harness/songs.js";

test("twenty overlays stay current, and a play beside them is recorded", async (t) => {
  const files = { "song.osu": chart("Song", { notes: 50, gapMs: 150, columns: [0] }).file };
  const game = await startGame(t, { mods: ["personal-best", "live-pp"].map(example), files });
  await game.grpc("Game/UpdateMod", { modId: "live-pp", permissions: { stage: true } });
  await game.grpc("Game/Select", { chartId: 1 });
  const page = await openPage(t, game.url, { width: 320, height: 480 });
  const openTen = (path) =>
    Promise.all(Array.from({ length: 10 }, () => openWindow(page, game.url + path)));
  const tabs = await openTen("/overlay?tab=personal-best/progress");
  const stages = await openTen("/overlay/stage");

  await page.keyboard.press("p");
  await until(async () => {
    await page.keyboard.press("d");
    return await page.getByText("Saved to the leaderboard").isVisible();
  });
  assert.equal((await game.grpc("Leaderboard/Query", { chartId: 1 })).total, 1);
  for (const tab of tabs) await tab.locator("dd").nth(2).getByText("1").waitFor();
  const isPainted = (canvas) =>
    canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
  for (const stage of stages) await until(() => stage.locator("canvas").evaluate(isPainted));
});

test("each window acts for the player that it shows, and no other game is affected", async (t) => {
  const [game, otherGame] = await Promise.all([start(t, [example("block-world")]), startGame(t)]);
  const { credential } = await game.admin("Admit", { player: "guest", name: "Guest" });
  for (const player of ["local", "guest"]) {
    const calls = [{ progressionAward: { id: "friend" } }];
    await game.admin("Report", { player, catalogue: "block-world", calls });
  }
  const countPins = async (...headers) =>
    (await game.grpc("Progression/GetPassport", {}, headers)).pinned.length;
  const getPinCounts = () =>
    Promise.all([countPins(), countPins(`outrigger-player: ${credential}`)]);
  async function pinFeat(page) {
    await page.locator(".feat", { hasText: "Friend" }).getByRole("button").click();
    await page.getByRole("button", { name: "Unpin" }).waitFor();
  }

  const local = await openPage(t, `${game.url}/codex/feats`);
  const guest = await openWindow(local, `${game.url}/codex/player`);
  await guest.fill("#credential", credential);
  await guest.keyboard.press("Enter");
  await guest.getByRole("heading", { name: "Guest" }).waitFor();
  await pinFeat(local);
  assert.deepEqual(await getPinCounts(), [1, 0]);

  await guest.reload();
  await guest.getByRole("link", { name: "Pin a feat" }).click();
  await pinFeat(guest);
  assert.deepEqual(await getPinCounts(), [1, 1]);
  assert.equal(guest.url(), `${game.url}/codex/feats`);
  assert.deepEqual(await guest.context().cookies(), []);
  await guest.goto(`${otherGame.printed.replace("/?", "/codex/passport?")}`);
  await guest.getByRole("heading", { name: "Player" }).waitFor();

  await guest.goto(`${game.url}/codex/player`);
  await guest.getByRole("button", { name: "Be the local player" }).click();
  await guest.getByRole("heading", { name: "Player" }).waitFor();
});
