import assert from "node:assert/strict";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { example, fixture, startGame, until } from "./harness/game.js";
import { assertFits, openPage, PHONE } from "./harness/page.js";
import { chart, play } from "./harness/songs.js";

const song = chart("Song", { notes: 250 });
const files = { "song.osu": song.file, "play.orplay": play(song, "Steady Bot", () => 0) };
const openTab = (page, name) => page.getByRole("tab", { name, selected: true }).waitFor();
const shows = (page, text) => page.getByRole("tabpanel").getByText(text).first().waitFor();

test("a mod's tab opens by its address, with the selected chart's values", async (t) => {
  const game = await startGame(t, { mods: [fixture("skills")], files });
  const page = await openPage(t, `${game.url}/?tab=skills/skills`);
  await openTab(page, "Skills");
  assert.deepEqual(await page.locator(".metrics dd").allTextContents(), [
    "Unavailable",
    "Unavailable",
  ]);

  await page.click(".row");
  await shows(page, "2.50");
  await shows(page, "Steady Bot");
  await shows(page, "Rated at rate 1.0.");
  assert.deepEqual(await page.locator(".metrics dd").allTextContents(), ["2.50", "1"]);
  await until(() => game.log().includes("[skills] 1 100"), game.log);
});

test("arrows, Home and End move among the tabs, and Tab enters the open one", async (t) => {
  const game = await startGame(t, { mods: [fixture("skills")], files });
  const page = await openPage(t, game.url);
  await page.getByRole("tab", { name: "Info" }).focus();
  const moves = [
    ["ArrowRight", "Leaderboard"],
    ["End", "Skills"],
    ["ArrowRight", "Info"],
    ["ArrowLeft", "Skills"],
    ["ArrowLeft", "Mods"],
    ["Home", "Info"],
  ];
  for (const [key, name] of moves) {
    await page.keyboard.press(key);
    await page.getByRole("tabpanel", { name }).waitFor();
    assert.deepEqual(
      await page.locator("[role=tab][tabindex='0'][aria-selected=true]:focus").allTextContents(),
      [name],
    );
  }
  await page.keyboard.press("Tab");
  assert.equal(await page.locator("[role=tabpanel]:focus").count(), 1);
});

test("the page shows Info while the open tab is absent, and returns after a restart", async (t) => {
  const game = await startGame(t, { mods: [fixture("skills")], files });
  const page = await openPage(t, game.url, PHONE);
  await page.getByRole("tab", { name: "Skills" }).click();
  const getState = () => game.grpc("Game/GetState");
  const restarts = [
    async () => process.kill((await getState()).mods[0].info.pid, "SIGKILL"),
    async () => process.kill((await getState()).sidecar.pid, "SIGKILL"),
    () => game.restart(),
  ];
  for (const restart of restarts) {
    const { pid } = (await getState()).mods[0].info;
    await restart();
    await until(async () => ![undefined, 0, pid].includes((await getState()).mods[0]?.info.pid));
    // Once the page shows this name, it has seen the restart too.
    await game.grpc("Game/UpdateSettings", { playerName: String(pid) });
    await page.locator(`[name=player_name][value='${pid}']`).waitFor({ state: "attached" });
    await openTab(page, "Skills");
    assert.equal(await page.locator(":focus").textContent(), "Skills");
  }

  await game.grpc("Game/UpdateMod", { modId: "skills", enabled: false });
  await openTab(page, "Info");
  await page.waitForURL(`${game.url}/`);
  assert.equal(await page.locator(":focus").textContent(), "Info");
  await page.goto(`${game.url}/?tab=no/such`);
  await openTab(page, "Info");
});

test("a rating feeds the radar and the filter at the selected rate", async (t) => {
  const files = {
    "a.osu": chart("Calm").file,
    "b.osu": chart("Brisk", { notes: 300, gapMs: 80 }).file,
  };
  const game = await startGame(t, { mods: [example("skill-radar")], files });
  const page = await openPage(t, `${game.url}/?tab=skill-radar/skills`);
  await page.getByRole("button", { name: "Brisk" }).click();
  await page.getByRole("img", { name: "Stream: 12.5, Chords: 0.0" }).waitFor();
  await page.getByLabel("Filter").selectOption("skill-radar/demanding");
  await page.getByText("Nothing matches").waitFor();
  const shape = await page.getAttribute(".radar .shape", "points");

  await page.getByLabel("Rate").fill("1.5");
  await page.keyboard.press("Enter");
  await page.getByRole("img", { name: /^Stream: (18\.8|19\.0), / }).waitFor();
  assert.notEqual(await page.getAttribute(".radar .shape", "points"), shape);
  await page.getByText("1 chart", { exact: true }).waitFor();
  assert.deepEqual(await page.locator(".row strong").allTextContents(), ["Brisk"]);
});

test("a mod's judgement re-ranks the screen and other mods, and outlasts its mod", async (t) => {
  const files = {
    "song.osu": song.file,
    "a.orplay": play(song, "Late Bot", () => 35),
    "b.orplay": play(song, "Player", (note) => note < 25 ? null : 0),
  };
  const game = await startGame(t, { mods: ["tournament", "personal-best"].map(example), files });
  const page = await openPage(t, `${game.url}/?tab=leaderboard`);
  const ranks = (names) =>
    until(async () => {
      const shown = await page.locator("#plays .name").allTextContents();
      const rankInMod = await page.locator(".band dd").nth(2).textContent();
      return shown.join() === names.join() && rankInMod === String(names.indexOf("Player") + 1);
    }, () => `the ranking ${names}`);
  await page.click(".row");
  await ranks(["Late Bot", "Player"]);
  await page.getByLabel("Judgement").selectOption({ label: "Tournament" });
  await ranks(["Player", "Late Bot"]);

  await game.grpc("Game/UpdateMod", { modId: "tournament", enabled: false });
  await ranks(["Late Bot", "Player"]);
  assert.match(await page.locator("[name=judgement] :checked").textContent(), /mod is off/);
  await game.grpc("Game/UpdateMod", { modId: "tournament", enabled: true });
  await ranks(["Player", "Late Bot"]);
});

test("Mods sets options, shows cost and faults, and turns mods off, on and again", async (t) => {
  const game = await startGame(t, { mods: [fixture("marker")] });
  const page = await openPage(t, `${game.url}/?tab=mods`);
  const seen = await openPage(t, `${game.url}/?tab=marker/seen`);
  await shows(page, /^\d+ MB$/);
  await page.getByRole("switch", { name: "Loud" }).click();
  await page.getByLabel("Side").selectOption("right");
  await page.getByLabel("Word").fill("<i>é");
  await page.getByLabel("Size").fill("7");
  await page.keyboard.press("Enter");
  await shows(seen, "false 7 right <i>é");

  await page.getByLabel("Size").fill("70");
  await page.keyboard.press("Tab");
  await page.getByRole("alert").getByText(/^Size: must be .*9/).waitFor();
  await until(async () => await page.getByLabel("Size").inputValue() === "7");

  await page.getByRole("switch", { name: "Enable Marker" }).click();
  await shows(page, /^Off$/);
  await page.getByRole("switch", { name: "Enable Marker" }).click();
  await shows(page, "Running");

  const main = join(game.modsDir, "marker/main.ts");
  const source = readFileSync(main);
  await game.grpc("Game/UpdateMod", { modId: "marker", enabled: false });
  appendFileSync(main, 'throw new Error("<b>broken</b>");');
  await game.grpc("Game/UpdateMod", { modId: "marker", enabled: true });
  await shows(page, "<b>broken</b>");
  const retry = page.getByRole("article").getByRole("button", { name: "Try again" });
  await retry.waitFor();
  const faultTime = async () => (await game.grpc("Game/GetState")).mods[0].info.fault?.atMs;
  const before = await faultTime();
  await retry.click();
  await until(async () => await faultTime() !== before);
  writeFileSync(main, source);
  await shows(page, "Running");
});

test("empty and unavailable states say what to do", async (t) => {
  const game = await startGame(t, { flags: ["--sidecar", "/no/such/sidecar"] });
  const page = await openPage(t, game.url);
  await page.getByText("No charts yet").waitFor();
  await shows(page, "Choose a chart");
  assert.ok(await page.getByRole("button", { name: "Play", exact: true }).isDisabled());
  await page.getByRole("tab", { name: "Mods" }).click();
  await shows(page, "Mods are unavailable");
  await shows(page, "/no/such/sidecar");
  await assertFits(page);

  await game.importFiles({ "song.osu": song.file });
  await page.click(".row");
  await page.getByRole("tab", { name: "Leaderboard" }).click();
  await shows(page, "No plays yet");
  await game.importFiles({
    "odd.orplay": play(song, "Odd Bot", () => 0, { unreproducible: "an unknown mod" }),
  });
  await shows(page, "1 replay could not be judged");

  await game.stop();
  await page.getByRole("alert").getByText("The game does not answer").waitFor();
});
