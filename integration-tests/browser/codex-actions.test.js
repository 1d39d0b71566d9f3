// What the player does in the codex, and what must not count as their doing.

import assert from "node:assert/strict";
import { test } from "node:test";
import { advance, LISTS, signIn, start } from "./harness/codex.js";
import { fixture, until } from "./harness/game.js";
import { assertFits, assertInView, DESKTOP, openPage, PHONE, SIDEWAYS } from "./harness/page.js";

const calls = (name, ids) => ids.map((id) => ({ [name]: { id } }));
const FEATS = ["rambler", "quarrier", "friend"];

async function pinAll(game) {
  await game.admin("Report", { catalogue: "block-world", calls: calls("progressionAward", FEATS) });
  for (const id of FEATS) await game.grpc("Progression/PinFeat", { feat: `block-world/${id}` });
}

test("the operator view offers no action, and the server refuses those sent from it", async (t) => {
  const game = await start(t);
  const page = await signIn(t, game, "keeper", true);
  const found = ["water", "turf", "palm", "clay", "granite", "basalt", "snow", "parrot"];
  await game.admin("Report", {
    player: "keeper",
    catalogue: "block-world",
    calls: [...calls("progressionDiscover", found), ...calls("progressionAward", FEATS)],
  });
  const forms = [];
  for (const path of ["/quests?", "/feats?", "/entry?key=block-world/parrot&"]) {
    await page.goto(`${game.url}/codex${path}`);
    forms.push(await page.locator("#codex-body form").first().evaluate((form) => form.outerHTML));
  }
  for (const path of [...LISTS.map((path) => `${path}?`), "/entry?key=block-world/parrot&"]) {
    await page.goto(`${game.url}/codex${path}view=operator`);
    assert.equal(await page.locator("main :is(form, button, .vacant)").count(), 0, path);
  }
  for (const form of forms) {
    await page.locator("main > footer").evaluate((at, form) => at.innerHTML = form, form);
    const answer = page.waitForResponse((response) => response.request().method() === "POST");
    await page.locator("main > footer button").evaluate((button) => button.click());
    assert.equal((await answer).status(), 403);
    await page.getByText("The operator view changes nothing").waitFor();
    await page.reload();
  }
  await page.goto(`${game.url}/codex/passport`);
  assert.equal(await page.locator("#pinned .feat, #favourites .tile").count(), 0);
  await page.goto(`${game.url}/codex/quests`);
  assert.equal(await page.locator(".goal.claimed").count(), 0);
});

test("a double click or a held key acts once", async (t) => {
  const game = await start(t);
  await pinAll(game);
  const page = await openPage(t, `${game.url}/codex/passport`);
  const posts = [];
  page.on("request", (request) => request.method() === "POST" && posts.push(request.postData()));
  /** The second click comes once the page has changed under the pointer. */
  async function doubleClick(button, changed) {
    await button.click();
    await changed.waitFor();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  }
  await doubleClick(
    page.getByRole("button", { name: "Unpin" }).first(),
    page.locator("#pinned .vacant"),
  );
  await page.getByRole("link", { name: "Pin a feat" }).click();
  const rambler = page.locator(".feat", { hasText: "Rambler" });
  await doubleClick(rambler.getByRole("button"), rambler.getByText("Unpin"));
  await page.keyboard.down("Enter");
  await rambler.getByText("Pin", { exact: true }).waitFor();
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await page.reload();
  assert.deepEqual(
    posts,
    [true, false, true].map((it) => `feat=block-world%2Frambler&unpin=${it}`),
  );
});

test("the pin of a mod that is off keeps its place until the player unpins it", async (t) => {
  const game = await start(t);
  await pinAll(game);
  await game.admin("Report", {
    catalogue: "chart-packs",
    calls: calls("progressionAward", ["encore"]),
  });
  await game.grpc("Game/UpdateMod", { modId: "block-world", enabled: false });
  const page = await openPage(t, `${game.url}/codex/passport`, PHONE);
  await until(async () => await page.getByText("Its mod is off").count() === 3);
  await assertFits(page);
  await page.goto(`${game.url}/codex/feats`);
  await page.getByRole("button", { name: "Pin" }).click();
  await page.getByText("Three feats are pinned").waitFor();
  await page.goto(`${game.url}/codex/passport`);
  await page.locator(".feat", { hasText: "quarrier" }).getByRole("button").click();
  await page.getByRole("link", { name: "Pin a feat" }).waitFor();
  await game.grpc("Game/UpdateMod", { modId: "block-world", enabled: true });
  await page.getByText("Friend to beasts").waitFor();
  assert.deepEqual(await page.locator("#pinned strong").allTextContents(), [
    "Rambler",
    "Friend to beasts",
  ]);
});

test("a claim stands a discovery in another catalogue, and the wallet is in view", async (t) => {
  const game = await start(t);
  await advance(game);
  const page = await openPage(t, game.url);
  // The page hears of no change, as when the click comes first.
  await page.routeWebSocket("**/changes*", () => {});
  for (const [viewport, id] of [[PHONE, "snow"], [SIDEWAYS, "goat"], [DESKTOP, "flint"]]) {
    await page.setViewportSize(viewport);
    await page.goto(`${game.url}/codex/quests`);
    await game.admin("Report", {
      catalogue: "block-world",
      calls: calls("progressionDiscover", [id]),
    });
    const before = await page.locator("#wallet").innerText();
    await page.locator("[data-quest^=word-collection] form button").last().click();
    await until(async () => await page.locator("#wallet").innerText() !== before);
    await page.locator(".goal").last().scrollIntoViewIfNeeded();
    await assertInView(page.locator("#wallet div", { hasText: "Ink" }));
  }
});

test("Back retraces the way, to the same list, position and focus", async (t) => {
  const game = await start(t);
  await advance(game);
  const page = await openPage(t, `${game.url}/codex`, { ...PHONE, height: 640 });
  const scrolled = () => page.locator("#codex-body").evaluate((body) => body.scrollTop);
  await page.fill("#search", "e");
  await page.locator(".tile[href*='q%3De']").first().waitFor();
  const rope = page.locator(".tile", { hasText: "Rope" });
  await rope.evaluate((tile) => tile.scrollIntoView({ block: "center" }));
  const position = await scrolled();
  assert.ok(position > 0);
  for (const back of [() => page.click(".back"), () => page.goBack()]) {
    await rope.click();
    await page.getByRole("link", { name: "Husk fibre" }).first().click();
    await page.getByRole("heading", { name: "Husk fibre" }).waitFor();
    await back();
    await page.getByRole("heading", { name: "Rope" }).waitFor();
    await back();
    await page.locator(".tile:focus", { hasText: "Rope" }).waitFor();
    assert.deepEqual([await page.inputValue("#search"), await scrolled()], ["e", position]);
  }
});

test("an entry's description is in view on a phone, however many categories", async (t) => {
  const game = await start(t);
  await advance(game);
  const page = await openPage(t, game.url);
  for (const viewport of [PHONE, SIDEWAYS, { width: 360, height: 640 }]) {
    await page.setViewportSize(viewport);
    await page.goto(`${game.url}/codex/entry?key=block-world/parrot`);
    await assertInView(page.locator(".lore"));
    await assertFits(page);
  }
});

test("a search ignores accents, and says when nothing matches", async (t) => {
  const game = await start(t, [fixture("crowded-codex")]);
  const page = await openPage(t, `${game.url}/codex`, PHONE);
  await page.fill("#search", "<i>".padEnd(200, "z"));
  await page.getByText("No discovery matches").waitFor();
  await page.getByText("“<i>zzz").waitFor();
  await assertFits(page);
  for (const query of ["beyonce", "SMORREBROD", "lodz"]) {
    await page.goto(`${game.url}/codex?q=${query}`);
    assert.equal(await page.locator(".tile").count(), 1, query);
  }
});
