import assert from "node:assert/strict";
import { test } from "node:test";
import { startGame, until } from "./harness/game.js";
import { assertInView, openPage, PHONE, SIDEWAYS } from "./harness/page.js";
import { chart, play } from "./harness/songs.js";

const halo = chart("Halo", { artist: "Beyoncé", notes: 2000 });
const files = { "a.osu": halo.file, "b.osu": chart("Eple", { artist: "Røyksopp", keys: 7 }).file };
for (let at = 0; at < 30; at++) files[`${at}.orplay`] = play(halo, `Bot ${at}`, () => 3 * at);

test("a refused value is sent once, is named by its label, and leaves its field", async (t) => {
  const game = await startGame(t);
  for (const viewport of [PHONE, SIDEWAYS]) {
    const page = await openPage(t, game.url, viewport);
    let sent = 0;
    page.on("request", (request) => sent += request.method() === "POST");
    await page.getByRole("button", { name: "Options" }).click();
    for (const value of ["", "9"]) {
      await page.getByLabel("Rate").fill(value);
      await page.keyboard.press("Enter");
      await until(async () => await page.getByLabel("Rate").inputValue() === "1");
    }
    assert.match(await page.getByRole("alert").textContent(), /^Rate: must be .*0\.5.*3/);
    await assertInView(page.getByRole("alert"));
    await page.keyboard.press("Tab");
    assert.equal(sent, 1);
  }
});

test("a search needs no accents, and knows the number of keys", async (t) => {
  const game = await startGame(t, { files });
  const page = await openPage(t, game.url);
  const searches = { beyonce: "Halo", "7K": "Eple", "4k": "Halo", "4k eple": "", ROYKSÖPP: "Eple" };
  for (const [search, found] of Object.entries(searches)) {
    await page.getByLabel("Search").fill(search);
    await until(async () => (await page.locator(".row strong").allTextContents()).join() === found);
  }
});

test("the selected chart outlasts a restart", async (t) => {
  const game = await startGame(t, { files });
  const page = await openPage(t, game.url);
  await page.getByRole("button", { name: "Eple" }).click();
  await page.getByRole("heading", { name: "Eple" }).waitFor();
  await game.restart();
  assert.equal((await game.grpc("Game/GetState")).selected.title, "Eple");
});

test("the playfield is a key away, and leads back to the same search and focus", async (t) => {
  const game = await startGame(t, { files });
  const page = await openPage(t, `${game.url}/?tab=leaderboard`);
  const hasFocus = (name) => page.getByRole("button", { name }).and(page.locator(":focus"));
  async function stopAndGoBack(back) {
    await page.getByRole("button", { name: "Stop" }).click();
    await page.getByText("Stopped").waitFor();
    await back();
    assert.equal(await page.getByLabel("Search").inputValue(), "halo");
  }
  await page.getByLabel("Search").fill("halo");
  await page.getByText("1 chart", { exact: true }).waitFor();
  await page.click(".row");
  await page.getByText("30 plays").waitFor();
  const waysBack = [
    () => page.keyboard.press("Escape"),
    () => page.getByRole("link", { name: "Songs" }).click(),
    () => page.goBack(),
  ];
  for (const back of waysBack) {
    await page.keyboard.press("p");
    await stopAndGoBack(back);
    await hasFocus("Halo").waitFor();
  }

  await page.getByRole("button", { name: /^Watch/ }).first().focus();
  await page.keyboard.press("End");
  await page.keyboard.press("Enter");
  await stopAndGoBack(waysBack[0]);
  await assertInView(hasFocus("Watch the play of Bot 29"));
  await page.keyboard.press("Tab");
  assert.equal(await page.locator("[name=rate]:focus").count(), 1);
});
