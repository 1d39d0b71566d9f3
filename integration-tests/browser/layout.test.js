import assert from "node:assert/strict";
import { test } from "node:test";
import { example, fixture, startGame, until } from "./harness/game.js";
import { assertFits, assertInView, DESKTOP, openPage, PHONE, SIDEWAYS } from "./harness/page.js";
import { chart, play } from "./harness/songs.js";

const MARKUP = `"><img src=x onerror=alert(1)>${"W".repeat(90)}`;

async function crowdedGame(t) {
  const song = chart(MARKUP, { artist: MARKUP, notes: 400 });
  const files = { "song.osu": song.file };
  for (let at = 0; at < 250; at++) {
    files[`${at}.orplay`] = play(song, `${at}${MARKUP}`, (note) => note < at ? 50 : 0);
  }
  const game = await startGame(t, { mods: [fixture("crowded")], files });
  await game.grpc("Game/Select", { chartId: 1 });
  await game.grpc("Game/UpdateSettings", { judgement: "crowded/long", modifier: "crowded/long" });
  await game.grpc("Tabs/Resolve");
  return game;
}

test("the longest texts fit, and stay text, on every page", async (t) => {
  const game = await crowdedGame(t);
  await game.grpc("Game/Play", { bot: MARKUP.slice(0, 64), speed: 0.25 });
  const page = await openPage(t, game.url);
  for (const viewport of [PHONE, SIDEWAYS, DESKTOP]) {
    await page.setViewportSize(viewport);
    for (
      const path of [
        "/play",
        "/?tab=leaderboard",
        "/?tab=mods",
        "/?tab=crowded/a",
        "/?tab=crowded/d",
        "/",
      ]
    ) {
      await page.goto(game.url + path);
      await assertFits(page, `${path} at ${viewport.width} px`);
      assert.equal(await page.locator("img, b, body script").count(), 0);
      assert.equal(await page.locator("h1").textContent(), MARKUP);
    }
  }
  await page.setViewportSize(PHONE);
  for (const sheet of ["library", "options", "preferences"]) {
    await page.click(`[popovertarget=${sheet}]`);
    await page.locator(`#${sheet}:popover-open`).waitFor();
    await assertFits(page, sheet);
    await page.keyboard.press("Escape");
  }
});

test("mods' bands stay put while the ranking scrolls to its last play", async (t) => {
  const game = await crowdedGame(t);
  for (const viewport of [PHONE, DESKTOP]) {
    const page = await openPage(t, `${game.url}/?tab=leaderboard`, viewport);
    const boxes = () =>
      Promise.all(
        ["#slot-top", "#plays", "#slot-bottom", "[role=tabpanel]"].map((part) =>
          page.locator(part).boundingBox()
        ),
      );
    const before = await boxes();
    const [top, list, bottom, whole] = before;
    assert.ok(top.y + top.height <= list.y && list.y + list.height <= bottom.y);
    assert.ok(bottom.y + bottom.height <= whole.y + whole.height);
    assert.ok(Math.max(top.height, bottom.height) <= whole.height / 4 && list.height > 2 * 64);

    await page.hover("#plays");
    await page.mouse.wheel(0, 1e6);
    const last = page.locator("#plays [aria-posinset='250']");
    await until(async () => (await last.boundingBox()).y < bottom.y);
    assert.match(await last.locator(".name").textContent(), /^249"/);
    assert.deepEqual(await boxes(), before);
  }
});

test("a band ends between two lines of text, at any size", async (t) => {
  const game = await crowdedGame(t);
  const page = await openPage(t, `${game.url}/?tab=leaderboard`);
  const cutLines = () =>
    page.locator(".band :is(h2, dt, dd span)").evaluateAll((texts) =>
      texts.flatMap((text) => {
        const band = text.closest(".band");
        const edge = band.getBoundingClientRect().top + band.clientHeight;
        const range = new Range();
        range.selectNodeContents(text);
        return [...range.getClientRects()].filter((at) =>
          at.top + 3 < edge && edge < at.bottom - 3
        );
      }).length
    );
  const phones = [844, 800, 760, 720].map((height) => ({ ...PHONE, height }));
  for (const viewport of [...phones, SIDEWAYS, DESKTOP]) {
    await page.setViewportSize(viewport);
    await page.reload();
    await page.locator(".band.has-more").first().waitFor();
    assert.equal(await cutLines(), 0, JSON.stringify(viewport));
    for (const band of await page.locator(".band").all()) {
      assert.ok((await band.boundingBox()).height > 44);
    }
  }
});

test("hit counts, the field and Play are within reach on a phone, upright or not", async (t) => {
  const game = await crowdedGame(t);
  await game.grpc("Game/Play", { bot: "Steady Bot", speed: 0.25 });
  const [{ tiers }] = (await game.grpc("Leaderboard/Query", { chartId: 1 })).entries;
  for (const viewport of [PHONE, SIDEWAYS, { width: 1100, height: 800 }]) {
    const page = await openPage(t, `${game.url}/?tab=leaderboard`, viewport);
    await assertInView(page.getByRole("button", { name: "Play", exact: true }));
    await page.getByRole("button", { name: /^Hit counts/ }).first().click();
    const counts = page.getByRole("dialog").getByRole("definition");
    await counts.last().scrollIntoViewIfNeeded();
    await assertInView(counts.last());
    assert.deepEqual((await counts.allTextContents()).map(Number), tiers.map((tier) => tier.count));
    await assertFits(page);
    await page.keyboard.press("Escape");
    await page.waitForURL(`${game.url}/?tab=leaderboard`);

    await page.goto(`${game.url}/play`);
    await assertInView(page.locator("canvas"));
    await assertInView(page.getByRole("button", { name: "Stop" }));
    assert.ok((await page.locator("canvas").boundingBox()).height > 360);
    await page.goto("about:blank");
  }
});

test("a title keeps off the banner's notes, and a choice says that its mod is off", async (t) => {
  const game = await crowdedGame(t);
  await game.grpc("Game/UpdateMod", { modId: "crowded", enabled: false });
  const page = await openPage(t, game.url);
  for (const width of [1440, 900]) {
    await page.setViewportSize({ ...DESKTOP, width });
    const [title, notes] = [".hero h1", ".excerpt"].map((part) => page.locator(part).boundingBox());
    assert.ok((await title).x + (await title).width <= (await notes).x);
    const readable = await page.getByLabel("Judgement").evaluate((select) => {
      const { font, paddingLeft, paddingRight } = getComputedStyle(select);
      const pen = Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), { font });
      const room = select.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight);
      let text = select.selectedOptions[0].text;
      while (pen.measureText(`${text}…`).width > room) text = text.slice(0, -1);
      return text;
    });
    assert.match(readable, /\(mod is off\)/);
    await assertFits(page);
  }
});

test("each language fits, and leaves mods' text as written", async (t) => {
  const song = chart("Song");
  const files = { "song.osu": song.file, "play.orplay": play(song, null, () => 0) };
  const game = await startGame(t, {
    mods: ["personal-best", "hit-error", "today"].map(example),
    files,
  });
  await game.grpc("Game/Select", { chartId: 1 });
  const page = await openPage(t, game.url);
  const languages = [
    ["fr", "Classement", "inconnu"],
    ["zh", "排行榜", "未知"],
    ["en", "Leaderboard", "unknown"],
  ];
  for (const [code, leaderboard, nameless] of languages) {
    await page.setViewportSize(DESKTOP);
    await page.selectOption("[name=language]", code);
    await page.getByRole("tab", { name: leaderboard }).click();
    assert.equal(await page.locator("#plays .name").textContent(), nameless);
    assert.equal(await page.getAttribute("html", "lang"), code);
    for (const viewport of [PHONE, DESKTOP]) {
      await page.setViewportSize(viewport);
      for (const key of ["info", "leaderboard", "mods", "today/today"]) {
        await page.click(`[id='tab-${key}']`);
        await page.locator(`[id='panel-${key}']`).waitFor();
        await assertFits(page, `${key} in ${code} at ${viewport.width} px`);
      }
    }
    assert.equal(await page.locator("[role=tabpanel] h2").first().textContent(), "So far today");
  }
});

test("the eight themes differ, apply at once and keep text readable", async (t) => {
  const game = await startGame(t);
  const page = await openPage(t, game.url);
  const themes = await page.locator("[name=theme] option").evaluateAll((all) =>
    all.map((option) => option.value)
  );
  const token = (name) =>
    page.evaluate((name) => getComputedStyle(document.body).getPropertyValue(`--${name}`), name);
  const backdrops = new Set();
  for (const theme of themes) {
    await page.selectOption("[name=theme]", theme);
    backdrops.add(
      await until(async () => {
        const backdrop = await token("backdrop");
        return !backdrops.has(backdrop) && backdrop;
      }),
    );
    const inks = ["text", "muted", "accent", "accent-2", "good", "warn", "bad"];
    const pairs = inks.flatMap((ink) => [[ink, "surface"], [ink, "raised"]]);
    for (
      const pair of [
        ...pairs,
        ["on-accent", "accent"],
        ["field-text", "field"],
        ["note-2", "field"],
      ]
    ) {
      const [one, other] = (await Promise.all(pair.map(token))).map(luminance);
      assert.ok(
        (Math.max(one, other) + 0.05) / (Math.min(one, other) + 0.05) >= 4.5,
        `${theme}: ${pair}`,
      );
    }
  }
  assert.equal(backdrops.size, 8);
});

/** Of a `#rrggbb` colour, as WCAG 2 defines it. */
function luminance(color) {
  const [red, green, blue] = color.match(/\w\w/g).map((digits) => {
    const value = parseInt(digits, 16) / 255;
    return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
  });
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}
