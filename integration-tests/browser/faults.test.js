import assert from "node:assert/strict";
import process from "node:process";
import { test } from "node:test";
import { example, fixture, startGame, until } from "./harness/game.js";
import { assertFits, assertInView, DESKTOP, openPage, PHONE, SIDEWAYS } from "./harness/page.js";
import { chart } from "./harness/songs.js";

const files = { "song.osu": chart("Song", { notes: 2000 }).file };
const notice = (page, text) => page.locator("#faults").getByRole("link", { name: text });
const mark = (page) => page.getByRole("tab", { name: "Mods" }).getByRole("img");

test("a mod's fault is named on every page, and leads to Retry", async (t) => {
  const mods = [fixture("brittle"), example("hit-error"), example("block-world")];
  const game = await startGame(t, { mods, files });
  const page = await openPage(t, `${game.url}/?tab=brittle/tab`);
  assert.equal(await mark(page).count(), 0);
  await game.grpc("Game/Play", { chartId: 1, bot: "Steady Bot" });
  const stopped = notice(page, /Brittle has stopped.*<b>snapped<\/b>/);
  await stopped.waitFor();
  await game.grpc("Game/Stop");
  assert.equal(await mark(page).getAttribute("aria-label"), "1 fault");

  for (const viewport of [SIDEWAYS, DESKTOP, PHONE]) {
    await page.setViewportSize(viewport);
    for (const path of ["/codex", "/", "/play"]) {
      await page.goto(game.url + path);
      await assertInView(stopped);
      if (path !== "/codex") await assertFits(page);
    }
    await assertInView(page.locator("canvas"));
  }
  await stopped.click();
  const retry = page.locator(".mod").first().getByRole("button", { name: "Try again" });
  await retry.waitFor();
  assert.equal(await page.locator(".mod h2").first().textContent(), "Brittle");
  await retry.click();
  await page.getByRole("tab", { name: "Brittle" }).waitFor();
  assert.equal(await page.locator(".fault").count() + await mark(page).count(), 0);
});

test("a fault that is over stays in view until it is dismissed, or the game ends", async (t) => {
  const game = await startGame(t, { mods: [fixture("brittle")] });
  const page = await openPage(t, game.url);
  const killMod = async () => {
    const running = async () =>
      (await game.grpc("Game/GetState")).mods.find(({ info }) => /RUNNING/.test(info.state));
    process.kill((await until(running)).info.pid, "SIGKILL");
    await notice(page, "Brittle failed, but is running").waitFor();
  };
  const dismiss = async () => {
    await mark(page).waitFor();
    await page.getByRole("button", { name: "Dismiss" }).click();
    await page.locator(".fault").waitFor({ state: "detached" });
    assert.equal(await mark(page).count(), 0);
  };
  await killMod();
  await dismiss();
  process.kill((await game.grpc("Game/GetState")).sidecar.pid, "SIGKILL");
  await notice(page, /All mods stopped and were restarted.*sidecar/).waitFor();
  await dismiss();
  await killMod();

  await game.restart();
  await page.goto(game.url);
  assert.equal(await page.locator(".fault").count(), 0);
});
