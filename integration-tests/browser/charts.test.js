import assert from "node:assert/strict";
import { test } from "node:test";
import { example, startGame, until } from "./harness/game.js";
import { assertFits, openPage, PHONE } from "./harness/page.js";
import { chart } from "./harness/songs.js";

const title = (number) => `Song ${String(number).padStart(5, "0")}`;

test("a list of 10,000 charts", async (t) => {
  const files = {};
  for (let number = 1; number <= 10_000; number++) {
    const columns = number % 100 === 0 ? [0] : [0, 1];
    files[`${title(number)}.osu`] = chart(title(number), { notes: 4, columns }).file;
  }
  const game = await startGame(t, { mods: [example("patterns")], files });
  const page = await openPage(t, game.url);
  const selected = (number) => page.getByRole("heading", { name: title(number) }).waitFor();
  const inView = (page, number) =>
    until(async () => {
      const list = await page.locator("#charts").boundingBox();
      const row = await page.getByRole("button", { name: title(number) }).boundingBox();
      return row.y >= list.y - 1 && row.y + row.height <= list.y + list.height + 1;
    });

  await t.test("holds only a window of rows, wherever it is scrolled", async () => {
    await page.getByText("10000 charts").waitFor();
    await page.locator("#charts").evaluate((list) => list.scrollTop = list.scrollHeight / 2);
    await inView(page, 5002);
    assert.equal(await page.locator(".row").count(), 100);
    await assertFits(page);
  });

  await t.test("is walked by the keyboard", async () => {
    await page.getByRole("button", { name: title(5002) }).click();
    const moves = [
      ["ArrowDown", 5003],
      ["End", 10_000],
      ["ArrowUp", 9999],
      ["Home", 1],
      ["ArrowUp", 1],
    ];
    for (const [key, number] of moves) {
      await page.keyboard.press(key);
      await selected(number);
      await inView(page, number);
    }
    for (let step = 0; step < 30; step++) await page.keyboard.press("ArrowDown");
    await selected(31);
  });

  await t.test("follows a selection made elsewhere, on a phone too", async (t) => {
    await game.grpc("Game/Select", { chartId: 7777 });
    await inView(page, 7777);
    const phone = await openPage(t, game.url, PHONE);
    await phone.getByRole("button", { name: "Charts" }).click();
    await inView(phone, 7777);
    await phone.getByRole("button", { name: title(7776) }).click();
    await phone.locator("#library").waitFor({ state: "hidden" });
    await selected(7776);
  });

  await t.test("is searched as the player types", async () => {
    await page.keyboard.press("/");
    await page.keyboard.type("SONG 0421");
    await page.getByText("11 charts").waitFor();
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await selected(421);
    await page.getByLabel("Search").fill("");
    await page.getByText("10000 charts").waitFor();
  });

  await t.test("is filtered by a rating that a mod fills in the background", async () => {
    await page.getByLabel("Filter").selectOption({ label: "Jacks" });
    await page.getByText("100 charts", { exact: true }).waitFor({ timeout: 240_000 });
    assert.equal(await page.locator(".row strong").last().textContent(), title(10_000));
  });
});
