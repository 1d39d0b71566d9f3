import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { example, fixture, startGame, until, withSecret } from "./harness/game.js";
import { assertFits, openPage, PHONE } from "./harness/page.js";
import { chart, play } from "./harness/songs.js";

/** The dark theme's outer lanes. */
const NOTE = [0xe8, 0xed, 0xff];

/** How many separate runs of a colour the playfield has, down a line at `x` from 0 to 1. */
function runsOf(page, color, x) {
  return page.locator("canvas").evaluate((canvas, [color, x]) => {
    const { data } = canvas.getContext("2d").getImageData(
      x * canvas.width,
      0,
      1,
      0.85 * canvas.height,
    );
    const matches = (at) => [...color, 255].every((value, channel) => data[at + channel] === value);
    return data.filter((_, at) => at % 4 === 0 && matches(at) && !matches(at - 4)).length;
  }, [color, x]);
}

test("a replay plays on the field, sends its hits to mods, and is not recorded again", async (t) => {
  const song = chart("Song", { notes: 10 });
  const files = {
    "song.osu": song.file,
    "play.orplay": play(song, "Steady Bot", (note) => note ? 0 : null),
  };
  const game = await startGame(t, { mods: [fixture("marker")], files });
  await game.grpc("Game/Select", { chartId: 1 });
  const page = await openPage(t, `${game.url}/?tab=leaderboard`, PHONE);
  await page.getByRole("button", { name: "Watch the play of Steady Bot" }).click();
  await page.getByText("Finished").waitFor();
  assert.equal(await page.locator(".final").textContent(), "90.00%");
  assert.deepEqual(await page.locator(".score dd").allTextContents(), [
    "9",
    "0",
    "0",
    "0",
    "0",
    "1",
  ]);
  await assertFits(page);

  await page.keyboard.press("Escape");
  await page.getByText("1 play", { exact: true }).waitFor();
  await page.getByRole("tab", { name: "Seen" }).click();
  await page.getByRole("definition").getByText("10", { exact: true }).waitFor();
});

test("stage drawing shows only while the player allows it", async (t) => {
  const files = { "song.osu": chart("Song", { notes: 2000, columns: [3] }).file };
  const game = await startGame(t, { mods: [fixture("marker")], files });
  await game.grpc("Game/Play", { chartId: 1, bot: "Steady Bot" });
  const field = await openPage(t, `${game.url}/play`);
  const mods = await openPage(t, `${game.url}/?tab=mods`);
  const squares = () => runsOf(field, [255, 0, 255], 0.05);
  await until(async () => await field.locator(".score dd").first().textContent() !== "0");
  await until(() => runsOf(field, NOTE, 0.9));
  assert.equal(await squares(), 0);
  for (const expected of [1, 0]) {
    await mods.getByRole("switch", { name: "May draw on the playfield" }).click();
    await game.grpc("Game/Play", { chartId: 1, bot: "Steady Bot" });
    await until(async () => await squares() === expected);
  }
});

test("the field asks again for notes that it failed to get", async (t) => {
  const files = { "song.osu": chart("Song", { notes: 2000, columns: [3] }).file };
  const game = await startGame(t, { files });
  await game.grpc("Game/Play", { chartId: 1, bot: "Steady Bot" });
  const field = await openPage(t, game.url);
  let asked = 0;
  await field.route("**/play/chart?*", (route) => asked++ ? route.continue() : route.abort());
  await field.goto(`${game.url}/play`);
  await until(() => runsOf(field, NOTE, 0.9));
  assert.ok(asked > 1);
});

test("four requests for a million notes take less memory than one answer", async (t) => {
  const files = { "song.osu": chart("Song", { notes: 1_000_000, gapMs: 20 }).file };
  const game = await startGame(t, { files });
  await game.grpc("Game/Play", { chartId: 1, bot: "Steady Bot" });
  await game.grpc("Game/Stop");
  const peakBytes = () =>
    1024 * readFileSync(`/proc/${game.pid()}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1];
  // The play's start and end are still being passed on to the sidecar.
  await until(async () => {
    const earlier = peakBytes();
    await setTimeout(3000);
    return peakBytes() === earlier;
  });
  // This makes the kernel forget the peak so far.
  writeFileSync(`/proc/${game.pid()}/clear_refs`, "5");
  const before = peakBytes();
  const ask = async () => await (await fetch(withSecret(`${game.url}/play/chart`))).text();
  const answers = await Promise.all([ask(), ask(), ask(), ask()]);
  const grown = peakBytes() - before;
  t.diagnostic(`${grown} bytes for answers of ${answers[0].length}`);
  assert.ok(grown < answers[0].length / 4);
  assert.equal(new Set(answers).size, 1);
  assert.equal(JSON.parse(answers[0]).notes.length, 1_000_000);
});

test("a modifier moves the notes, and a scroll speed spreads them", async (t) => {
  const files = { "song.osu": chart("Song", { notes: 2000, columns: [0] }).file };
  const game = await startGame(t, { mods: ["patterns", "tournament"].map(example), files });
  const select = await openPage(t, game.url);
  await select.click(".row");
  await select.getByLabel("Modifier").selectOption({ label: "Mirror" });
  await select.getByLabel("Scroll scale").selectOption({ label: "Constant BPM" });
  await select.locator("[name=scroll_setting][max='1200']").waitFor();
  await select.getByRole("button", { name: "Let a bot play" }).click();
  const field = select;
  await field.locator(".about").getByText("Mirror").waitFor();

  const options = await openPage(t, game.url);
  // Notes are 200 ms apart, and cross the field in 2400 ms at 100 and in 600 ms at 400.
  for (const [setting, notes] of [["100", 12], ["400", 3]]) {
    await options.getByLabel("Speed").fill(setting);
    await options.keyboard.press("Enter");
    await until(async () => await runsOf(field, NOTE, 0.9) === notes);
    assert.equal(await runsOf(field, NOTE, 0.1), 0);
  }
  await field.getByRole("button", { name: "Stop" }).click();
  await field.getByText("Stopped").waitFor();
  assert.equal((await game.grpc("Leaderboard/Query", { chartId: 1 })).total, 0);
});

test("a play by the keyboard is abandoned as soon as its field is out of view", async (t) => {
  const files = { "song.osu": chart("Song", { notes: 2000, columns: [0] }).file };
  const game = await startGame(t, { files });
  await game.grpc("Game/Select", { chartId: 1 });
  const hide = () => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
  };
  const ways = [
    (page) => page.getByRole("link", { name: "Songs" }).click(),
    (page) => page.keyboard.press("d").then(() => page.evaluate(hide)),
    (page) => page.close(),
  ];
  for (const leave of ways) {
    const page = await openPage(t, game.url);
    await Promise.all([page.waitForResponse("**/play/chart?*"), page.keyboard.press("p")]);
    assert.ok((await game.grpc("Game/GetState")).playing);
    await leave(page);
    await until(async () => !(await game.grpc("Game/GetState")).playing);
  }
  assert.equal((await game.grpc("Leaderboard/Query", { chartId: 1 })).total, 0);
});

test("a play by the keyboard is judged, counted by mods and recorded", async (t) => {
  const files = { "song.osu": chart("Song", { notes: 30, gapMs: 150, columns: [0] }).file };
  const game = await startGame(t, { mods: ["today", "patterns", "hit-error"].map(example), files });
  await game.grpc("Game/UpdateMod", { modId: "hit-error", permissions: { stage: true } });
  const page = await openPage(t, game.url);
  await page.click(".row");
  await page.getByLabel("Player name").fill("Typing Bot");
  await page.getByLabel("Modifier").selectOption({ label: "Mirror" });
  await page.getByLabel("Player name").press("Enter");
  await page.getByRole("button", { name: "Play", exact: true }).click();
  await page.waitForURL("**/play");
  // Mirrored, every note is under K. Any steady tapping hits some, however slow the machine.
  await until(async () => {
    await page.keyboard.press("k");
    return await page.getByText("Saved to the leaderboard").isVisible();
  });

  const [entry] = (await game.grpc("Leaderboard/Query", { chartId: 1 })).entries;
  assert.deepEqual([entry.playerName, entry.modified, entry.received], ["Typing Bot", true, false]);
  assert.ok(entry.accuracy > 0);
  assert.deepEqual(
    (await page.locator(".score dd").allTextContents()).map(Number),
    entry.tiers.map((tier) => tier.count),
  );
  assert.match(JSON.stringify(await game.grpc("Game/GetStage")), /"UR \d/);

  await page.goto(`${game.url}/?tab=today/today`);
  const expected = [1, 30 - entry.misses, entry.misses, entry.accuracy.toFixed(2)].join();
  await until(async () =>
    (await page.locator(".metrics dd").allTextContents()).join() === expected
  );
});
