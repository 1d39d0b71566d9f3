import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fixture, startGame, until } from "./harness/game.js";
import { assertFits, DESKTOP, newBrowser, openPage, PHONE, SIDEWAYS } from "./harness/page.js";
import { chart, play } from "./harness/songs.js";

const first = chart("First");
const files = {
  "a.osu": first.file,
  "b.osu": chart("Second").file,
  "a.orplay": play(first, "Steady Bot", () => 0),
};
const startGallery = (t) => startGame(t, { mods: [fixture("gallery")], files });
const metric = (page, text) =>
  page.locator(".metrics dd").getByText(text, { exact: true }).waitFor();

test("a click reaches its mod, which may select a chart then and only then", async (t) => {
  const game = await startGallery(t);
  const page = await openPage(t, `${game.url}/?tab=gallery/lists`);
  assert.deepEqual(
    await page.locator(".table tbody tr").evaluateAll((rows) =>
      rows.map((row) => [...row.cells].map((cell) => cell.textContent))
    ),
    [
      ["1", "<img src=x>", "98.50%", "-3.3 ms"],
      ["2", "The second", "91.00%", "4.0 ms"],
      ["3", "No id", "", ""],
    ],
  );
  assert.equal(await page.locator(".table button").count(), 2);
  const { x, y } = await page.getByText("4.0 ms").boundingBox();
  await page.mouse.click(x + 10, y + 10);
  await page.getByRole("heading", { name: "Second" }).waitFor();
  await page.getByRole("button", { name: "Add one" }).dblclick();
  await metric(page, "3");

  await page.getByRole("button", { name: "Select later" }).click();
  await metric(page, "refused");
  await until(() => /library.select: .*ui.action/.test(game.log()), game.log);
  assert.equal((await game.grpc("Game/GetState")).selected.title, "Second");

  await game.grpc("Tabs/Act", { modId: "gallery", id: "choose", row: { number: 1 } });
  await page.getByRole("heading", { name: "First" }).waitFor();
  await page.getByRole("button", { name: "Clear" }).click();
  await page.getByText("No suggestions.").waitFor();
  for (const gone of [{ id: "choose", row: { number: 1 } }, { id: "choose" }, { id: "other" }]) {
    await assert.rejects(game.grpc("Tabs/Act", { modId: "gallery", ...gone }), /NotFound/);
  }
});

test("plots, bars and timelines put negative numbers where they belong", async (t) => {
  const game = await startGallery(t);
  const page = await openPage(t, `${game.url}/?tab=gallery/plots`);
  const boxOf = (selector) =>
    page.locator(selector).evaluate((shape) => {
      const { x, y, width, height } = shape.getBBox();
      return [x, y, width, height].map(Math.round);
    });
  await page.getByRole("img", {
    name: "Misses: Time (s) from 50 to 150, Offset (ms) from -45 to 45",
  })
    .waitFor();
  assert.deepEqual(await boxOf(".dots .series-1"), [250, 20, 500, 360]);
  assert.deepEqual(await page.locator(".heights").first().locator("text").allTextContents(), [
    "-40",
    "-20",
    "0",
    "20",
    "40",
  ]);
  await page.getByText("Nothing to plot yet").waitFor();
  const [dots, bars] = (await game.grpc("Tabs/Resolve")).tabs[1].panels.map(({ plot }) => plot);
  assert.equal(dots.series[0].points.length, 20_000);
  assert.equal(bars.series[0].points.reduce((sum, bar) => sum + bar.y, 0), 20_000);

  await page.getByRole("tab", { name: "Lists" }).click();
  await page.locator(".bars").waitFor();
  assert.deepEqual(
    await page.locator(".bars rect").evaluateAll((bars) =>
      bars.map((bar) => [bar.getAttribute("x"), bar.getAttribute("width")])
    ),
    [["50.0%", "25.0%"], ["37.5%", "12.5%"]],
  );
  assert.equal((await boxOf(".timeline .zero"))[1], 60);
  assert.deepEqual(await boxOf(".timeline .curve"), [0, 0, 1000, 100]);

  for (const viewport of [PHONE, SIDEWAYS, DESKTOP]) {
    await page.setViewportSize(viewport);
    for (const tab of ["gallery/lists", "gallery/plots", "mods"]) {
      await page.goto(`${game.url}/?tab=${tab}`);
      await assertFits(page);
    }
  }
});

test("a picture comes from its mod's folder, and a broken one is named", async (t) => {
  const game = await startGallery(t);
  const page = await openPage(t, `${game.url}/?tab=gallery/lists`);
  const file = join(game.modsDir, "gallery/art/sunset.png");
  const isShown = (width) =>
    page.waitForFunction((width) => document.querySelector("img")?.naturalWidth === width, width);
  await isShown(320);
  const { image } = (await game.grpc("Tabs/Resolve")).tabs[0].panels[1];
  const { data } = await game.grpc("Tabs/GetImage", { key: image.key });
  assert.deepEqual(Buffer.from(data, "base64"), readFileSync(file));

  const webp = await page.evaluate(() => document.createElement("canvas").toDataURL("image/webp"));
  writeFileSync(file, Buffer.from(webp.split(",")[1], "base64"));
  await isShown(300);
  writeFileSync(file, Buffer.from(data, "base64").subarray(0, 200));
  await page.locator(".fault").getByText(/"art\/sunset.png" is a damaged png/).waitFor();
});

test("a mod's texts follow the language, and fall back to their first", async (t) => {
  const game = await startGallery(t);
  await game.grpc("Game/UpdateMod", { modId: "gallery", permissions: { stage: true } });
  const { pid } = (await game.grpc("Game/GetState")).mods[0].info;
  const paths = ["/?tab=gallery/lists", "/?tab=mods", "/codex/feats"];
  const pages = await Promise.all(paths.map((path) => openPage(t, game.url + path)));
  const french = [
    ["Listes", "À jouer", "La seconde", "Ajouter", "aucun", "Miroir"],
    ["Galerie", "Montre chaque", "Côté", "Gauche"],
    ["Visiteur"],
  ];
  const first = [
    ["Lists", "Play next", "The second", "Add one", "none", "Mirror"],
    ["Gallery", "Shows each", "Side", "Left", "<b>Test Bot</b>", "MIT", "example.org/gallery"],
    ["Visitor"],
  ];
  for (const [language, texts, drawn] of [["fr", french, "Partez"], ["zh", first, "Go"]]) {
    await game.grpc("Game/UpdateSettings", { language });
    for (const [at, page] of pages.entries()) {
      await until(async () => {
        const shown = await page.locator("main").textContent();
        return texts[at].every((text) => shown.includes(text)) && !shown.includes("\uffff");
      }, () => texts[at].join());
    }
    assert.equal((await game.grpc("Game/GetStage")).layers[0].shapes[1].text.text, drawn);
  }
  assert.equal(await pages[1].locator(".mod :is(b, a[href*=example])").count(), 0);
  assert.equal((await game.grpc("Game/GetState")).mods[0].info.pid, pid);

  await game.grpc("Game/UpdateSettings", { language: "fr" });
  await game.restart();
  assert.equal((await game.grpc("Tabs/List")).tabs[0].title, "Listes");
});

test("a tab or the stage shows alone on a transparent page that follows the game", async (t) => {
  const game = await startGallery(t);
  await game.grpc("Game/UpdateMod", { modId: "gallery", permissions: { stage: true } });
  const player = await openPage(t, game.url);
  // A streaming program is another browser, which is given only the address.
  const stream = await newBrowser(t);
  async function streamFrom(tab, link) {
    await player.goto(`${game.url}/?tab=${tab}`);
    await player.getByRole("link", { name: link }).click();
    await player.waitForURL("**/overlay**");
    await stream.goto(player.url());
  }
  /** The colour and the opacity that a streaming program would get at a point. */
  async function pixel(x, y) {
    const clip = { x, y, width: 1, height: 1 };
    const png = await stream.screenshot({ omitBackground: true, clip });
    return await stream.evaluate(async (bytes) => {
      const pen = new OffscreenCanvas(1, 1).getContext("2d");
      pen.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
      return pen.getImageData(0, 0, 1, 1).data.join();
    }, [...png]);
  }
  const enable = (enabled) => game.grpc("Game/UpdateMod", { modId: "gallery", enabled });

  await streamFrom("gallery/lists", "This tab for streaming");
  await game.grpc("Tabs/Act", { modId: "gallery", id: "add" });
  await metric(stream, "1");
  assert.equal(await pixel(2, 2), "0,0,0,0");
  assert.equal(await stream.locator(".bar, [role=tab]").count(), 0);
  await enable(false);
  await until(async () => await stream.locator("body").innerText() === "");
  await enable(true);
  await stream.getByText("Play next").waitFor();

  await streamFrom("mods", "drawing for streaming");
  await until(async () => await pixel(100, 100) === "255,0,255,255");
  assert.equal(await pixel(1000, 100), "0,0,0,0");
  await enable(false);
  await until(async () => await pixel(100, 100) === "0,0,0,0");

  await stream.goto(`${game.url}/overlay?tab=leaderboard`);
  await game.grpc("Game/Select", { chartId: 1 });
  await stream.getByText("Steady Bot").waitFor();
});

test("a plot has twelve series in twelve colours, over labelled dates", async (t) => {
  const game = await startGame(t, { mods: [fixture("months")] });
  const page = await openPage(t, `${game.url}/?tab=months/plot`, PHONE);
  const colors = await page.locator(".plot path").evaluateAll((paths) =>
    paths.map((path) => getComputedStyle(path).stroke)
  );
  assert.equal(new Set(colors).size, 12);
  const labels = await page.locator(".plot .field text").allTextContents();
  assert.deepEqual(labels, ["2026-02", "2026-03", "2026-04"]);
  await assertFits(page);
});
