// One page, resized through the widths and heights of phones, tablets and small windows.

import assert from "node:assert/strict";
import { test } from "node:test";
import { advance, LISTS, start } from "./harness/codex.js";
import { example, startGame } from "./harness/game.js";
import { assertFits, assertInView, openPage } from "./harness/page.js";
import { chart, play } from "./harness/songs.js";

/** Common screens, and both sides of the stylesheets' breakpoints. */
const WIDTHS = [320, 360, 412, 560, 667, 899, 900, 932, 1280, 1920];
const HEIGHTS = [320, 412, 559, 560, 600, 800];
const SIZES = WIDTHS.flatMap((width) => HEIGHTS.map((height) => ({ width, height })))
  .filter(({ width, height }) => width >= 560 || height >= 560);
/** What fits across matters most, so the other pages get one height for each width. */
const WIDTH_SWEEP = [[320, 568], [360, 640], [568, 320], [768, 1024], [900, 560], [932, 430]]
  .map(([width, height]) => ({ width, height }));

/** Resizes the page to each size in turn, and returns a line for each at which a check fails. */
async function sweepSizes(page, sizes, check = () => {}) {
  const failures = [];
  for (const size of sizes) {
    await page.setViewportSize(size);
    // The page's scripts handle the resize before this frame.
    await page.evaluate(() => new Promise(requestAnimationFrame));
    try {
      await assertFits(page);
      await check();
    } catch (error) {
      failures.push(
        `${page.url()} at ${size.width}×${size.height}: ${error.actual ?? error.message}`,
      );
    }
  }
  return failures;
}

function measureRanking() {
  const getBox = (selector) => document.querySelector(selector).getBoundingClientRect();
  const [list, panel, strip] = ["#plays", "[role=tabpanel]", "[role=tablist]"].map(getBox);
  const name = document.querySelector("#plays .name");
  const lastTab = getBox("[role=tab]:last-child");
  return {
    rowCount: (Math.min(list.bottom, panel.bottom) - list.top) / getBox("#plays li").height,
    isNameCut: name.scrollWidth > name.clientWidth,
    hasHiddenTab: lastTab.right > strip.right + 1 || lastTab.bottom > strip.bottom + 1,
    hasTabMenu: document.getElementById("more-tabs").checkVisibility(),
  };
}

test("song select and the playfield work at every size, in French", async (t) => {
  const song = chart("Un très long titre de morceau", { notes: 400 });
  const files = { "song.osu": song.file };
  for (let index = 0; index < 30; index++) {
    files[`${index}.orplay`] = play(song, `player-${1000 + index}-name`, () => 3 * index);
  }
  const mods = ["personal-best", "play-analysis", "profile", "today", "skill-radar", "pacemaker"];
  const game = await startGame(t, { mods: mods.map(example), files });
  await game.grpc("Game/Select", { chartId: 1 });
  await game.grpc("Game/UpdateSettings", { language: "fr" });
  const page = await openPage(t, `${game.url}/?tab=leaderboard`);
  await page.getByText("No play yet").waitFor();
  const failures = await sweepSizes(page, SIZES, async () => {
    const { rowCount, isNameCut, hasHiddenTab, hasTabMenu } = await page.evaluate(measureRanking);
    const minRowCount = page.viewportSize().height >= 600 ? 3 : 2;
    if (rowCount < minRowCount) throw new Error(`the ranking shows ${rowCount.toFixed(1)} rows`);
    if (isNameCut) throw new Error("a name is cut");
    if (hasHiddenTab && !hasTabMenu) throw new Error("nothing shows that there are more tabs");
    await assertInView(page.locator("[aria-keyshortcuts=P]"));
  });

  for (const name of ["Infos", "Mods", "Skills", "Analysis", "Profil"]) {
    await page.setViewportSize({ width: 360, height: 640 });
    await page.getByRole("button", { name: "Tous les onglets" }).click();
    await page.locator("#all-tabs").getByRole("button", { name }).click();
    await page.getByRole("tabpanel", { name }).waitFor();
    failures.push(...await sweepSizes(page, WIDTH_SWEEP));
  }
  await game.grpc("Game/Play", { bot: "Steady Bot", speed: 1000, wait: true });
  await page.goto(`${game.url}/play`);
  failures.push(...await sweepSizes(page, WIDTH_SWEEP));
  assert.deepEqual(failures, []);
});

test("the codex fits at every width, in French", async (t) => {
  const game = await start(t);
  await advance(game);
  await game.grpc("Progression/PinFeat", { feat: "block-world/rambler" });
  await game.grpc("Game/UpdateSettings", { language: "fr" });
  const page = await openPage(t, game.url);
  const failures = [];
  for (const path of [...LISTS, "/entry?key=block-world/parrot"]) {
    await page.goto(`${game.url}/codex${path}`);
    failures.push(...await sweepSizes(page, WIDTH_SWEEP));
  }
  assert.deepEqual(failures, []);
});
