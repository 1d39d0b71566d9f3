import assert from "node:assert/strict";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { addCredential, advance, LISTS, signIn, start } from "./harness/codex.js";
import { fixture, until } from "./harness/game.js";
import { assertFits, DESKTOP, openPage, PHONE, SIDEWAYS } from "./harness/page.js";

const SECRETS = /Starfall|Basalt|Beacon|Summit|Journey|unfathomable|Not a drop/;

/** The status and markup of every list. */
async function survey(page, game, query = "") {
  const pages = [];
  for (const path of LISTS.filter((path) => path !== "/passport")) {
    const response = await page.goto(`${game.url}/codex${path}${query}`);
    const body = await page.locator("#codex-body").innerHTML();
    pages.push({ path, status: response.status(), body: body.replace(/\d\d:\d\d/g, "") });
  }
  return pages;
}

test("a player without the right finds no unknown and no operator tool by any path", async (t) => {
  const game = await start(t);
  const page = await signIn(t, game, "guest", false);
  for (const { body } of await survey(page, game)) assert.doesNotMatch(body, SECRETS);
  for (const { status, body } of await survey(page, game, "?view=operator")) {
    assert.equal(status, 403);
    assert.doesNotMatch(body, SECRETS);
  }
  assert.equal(await page.locator("#switch-view, #operator-mark").count(), 0);

  const entry = async (
    id,
  ) => [
    (await page.goto(`${game.url}/codex/entry?key=block-world/${id}`)).status(),
    await page.content(),
  ];
  assert.deepEqual(await entry("basalt"), await entry("nothing"));
  await page.goto(`${game.url}/codex`);
  assert.deepEqual(await page.locator(".tile strong").allTextContents(), ["Sand"]);
  await page.fill("#search", "basalt");
  await page.locator(".empty").waitFor();

  await page.getByRole("link", { name: "World" }).click();
  await page.locator(".pages").getByRole("link", { name: "Plans" }).waitFor();
  assert.equal(await page.locator(".chart, .pages [href*=atlas]").count(), 0);
  for (const map of ["map", "minimap"]) {
    assert.equal(
      (await page.goto(`${game.url}/codex/${map}?key=block-world/island`)).status(),
      403,
    );
  }
});

test("an operator sees everything, marked, and is a plain player again afterwards", async (t) => {
  const game = await start(t);
  const [guest, keeper] = [
    await signIn(t, game, "guest", false),
    await signIn(t, game, "keeper", true),
  ];
  await keeper.goto(`${game.url}/codex`);
  await keeper.click("#switch-view");
  await keeper.locator("#operator-mark").waitFor();
  await keeper.getByRole("link", { name: /^Items/ }).click();
  await keeper.locator(".tile.unfound", { hasText: "Starfall" }).click();
  await keeper.getByText("It was still warm.").waitFor();
  const whole = (await survey(keeper, game, "?view=operator")).map(({ body }) => body).join();
  for (const secret of ["Beacon", "Summit", "Journey", "Not a drop"]) {
    assert.ok(whole.includes(secret), secret);
  }
  assert.deepEqual(await survey(keeper, game), await survey(guest, game));
});

test("revoking the right empties an open operator page, and the way back", async (t) => {
  const game = await start(t);
  const page = await signIn(t, game, "keeper", true);
  await page.goto(`${game.url}/codex/plans?view=operator`);
  await page.goto(`${game.url}/codex?view=operator&key=block-world/items`);
  assert.match(await page.content(), SECRETS);
  await game.admin("SetOperator", { player: "keeper", operator: false });
  await page.locator("#refusal").waitFor();
  assert.doesNotMatch(await page.content(), SECRETS);
  assert.equal(await page.locator("#switch-view, #operator-mark").count(), 0);
  await page.goBack();
  await page.locator("#refusal").waitFor();
  assert.doesNotMatch(await page.content(), SECRETS);
});

test("a quest fills live, is claimed once and stays ticked after reconnecting", async (t) => {
  const game = await start(t);
  const page = await openPage(t, `${game.url}/codex/quests`);
  const quest = page.locator("[data-quest='word-collection/harbour/prefixes']");
  assert.equal(await quest.locator(".gauge").innerText(), "0 / 4");
  assert.ok(await quest.getByRole("button").isDisabled());
  await game.set("word-collection", "spell", "unload refloat outrigger forecastle");
  await until(async () =>
    (await game.grpc("Progression/Search", { query: "forecastle" })).entries.length
  );
  await page.locator("header", { hasText: "9 discoveries" }).waitFor();
  await quest.locator("form button").dblclick();
  await quest.getByRole("img", { name: "Claimed" }).waitFor();
  await page.reload();
  assert.equal(await quest.locator(".gauge").innerText(), "4 / 4");
  assert.equal(await quest.getByRole("img", { name: "Claimed" }).count(), 1);
  assert.equal(
    await page.locator("#wallet div", { hasText: "Ink" }).locator("dd").innerText(),
    "20",
  );
});

test("pages link to each other, and Back returns to the parent", async (t) => {
  const game = await start(t);
  await advance(game);
  const page = await openPage(t, game.url);
  const follow = (name) => page.getByRole("link", { name }).first().click();
  await follow("Codex");
  for (const [list, known] of [["recipes", "Husk fibre"], ["plans", "Palm wood"]]) {
    await page.goto(`${game.url}/codex/${list}`);
    await follow(known);
    await page.getByRole("heading", { name: known }).waitFor();
    await follow("Back");
    await page.waitForURL(`**/codex/${list}`);
  }

  await follow("Inhabitant");
  await follow("Pin a feat");
  await page.locator(".feat", { hasText: "Rambler" }).getByRole("button", { name: "Pin" }).click();
  await page.getByRole("button", { name: "Unpin" }).waitFor();
  await follow("Inhabitant");
  await page.locator("#pinned", { hasText: "Rambler" }).waitFor();
  await page.locator(".favourite", { hasText: "Creatures" }).getByRole("link").click();
  await follow("Parrot");
  await page.getByRole("button", { name: "Make it my favourite" }).click();
  await follow("Your favourite");
  await page.locator("#favourites", { hasText: "+5 % taming" }).waitFor();
  await follow("Parrot");
  await page.getByRole("heading", { name: "Parrot" }).waitFor();
  await page.goto(`${game.url}/codex/entry?key=block-world/heron&back=//site.test`);
  assert.ok(await page.getByRole("button", { name: "Make it my favourite" }).isDisabled());
  assert.match(await page.getAttribute(".back", "href"), /^\/codex\?key=/);
  await follow("Done");
  await page.waitForURL(`${game.url}/`);
});

// With SCREENSHOTS=folder, this also saves what it checks.
test("every page fits at 390 and 1440 px, in light and dark and each language", async (t) => {
  const game = await start(t);
  await advance(game);
  await game.admin("Report", {
    catalogue: "block-world",
    calls: [{ progressionGrant: { id: "markers" } }, { progressionDiscover: { id: "starfall" } }],
  });
  await game.grpc("Progression/PinFeat", { feat: "block-world/rambler" });
  await game.grpc("Progression/SetFavourite", {
    category: "block-world/creatures",
    entry: "block-world/parrot",
  });
  const { stateVersion } = await game.grpc("Progression/ListQuests");
  await game.grpc("Progression/Claim", {
    quest: "block-world/survey/milestone-8",
    idempotencyKey: "1",
    stateVersion,
  });
  const { credential } = await game.admin("Admit", { player: "local" });
  await game.admin("SetOperator", { player: "local", operator: true });
  const page = await openPage(t, game.url);
  addCredential(page, credential);

  const paths = [
    ...LISTS,
    "/entry?key=block-world/parrot",
    "/plan?key=block-world/hut",
    "/plan?key=block-world/hut&view=operator",
    "/minimap?key=block-world/island",
    "?view=operator",
    "/quests?view=operator",
  ];
  const looks = [
    [SIDEWAYS, "dark", "fr"],
    [PHONE, "dark", "fr"],
    [PHONE, "light", "en"],
    [DESKTOP, "dark", "en"],
    [DESKTOP, "light", "zh"],
  ];
  for (const [viewport, theme, language] of looks) {
    await page.setViewportSize(viewport);
    await game.grpc("Game/UpdateSettings", { theme, language });
    for (const path of paths) {
      assert.equal((await page.goto(`${game.url}/codex${path}`)).status(), 200);
      const name = `${path.match(/[a-z]+/g)?.join("-") ?? "all"}-${viewport.width}-${theme}`;
      if (process.env.SCREENSHOTS) {
        await page.screenshot({ path: join(process.env.SCREENSHOTS, `codex-${name}.png`) });
      }
      await assertFits(page, name);
    }
  }
});

test("the longest texts fit and stay text, and only the body scrolls", async (t) => {
  const game = await start(t, [fixture("crowded-codex")]);
  await game.grpc("Progression/SetFavourite", {
    category: "crowded-codex/all",
    entry: "crowded-codex/e0",
  });
  const page = await openPage(t, game.url);
  for (const viewport of [PHONE, DESKTOP]) {
    await page.setViewportSize(viewport);
    for (
      const path of [
        ...LISTS,
        "/entry?key=crowded-codex/e0",
        `/plan?key=crowded-codex/${"w".repeat(64)}`,
      ]
    ) {
      await page.goto(`${game.url}/codex${path}`);
      await assertFits(page, `${path} at ${viewport.width} px`);
      assert.equal(await page.locator("img, b").count(), 0);
    }
    await page.goto(`${game.url}/codex`);
    const frame = () =>
      Promise.all(["h1", "footer"].map((part) => page.locator(part).boundingBox()));
    const before = await frame();
    await page.locator("[rel=next]").scrollIntoViewIfNeeded();
    assert.ok(await page.locator("#codex-body").evaluate((body) => body.scrollTop > 0));
    assert.deepEqual(await frame(), before);
  }
  await page.click("[rel=next]");
  await page.waitForURL("**/codex?page=60");
  assert.equal(await page.locator(".tile").count(), 10);
});
