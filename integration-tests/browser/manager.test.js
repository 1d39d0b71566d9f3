import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { example, startGame, until } from "./harness/game.js";
import { startIndex } from "./harness/mod-index.js";
import { assertFits, assertInView, DESKTOP, openPage, openWindow, PHONE } from "./harness/page.js";
import { chart, play } from "./harness/songs.js";

const MARKUP = "<img src=x><b>Shop</b>";
const BANK = { id: "bank", name: "Bank", description: "Keeps gold." };
const SHOP = {
  id: "shop",
  name: MARKUP,
  author: MARKUP,
  description: `Sells things. ${MARKUP}`,
  dependencies: { bank: "^1.0.0" },
};

const getButton = (scope, name) => scope.getByRole("button", { name, exact: true });
const waitForText = (scope, text) => scope.getByText(text).first().waitFor();

/** Fails unless the page fits both sizes, and shows all markup as text. */
async function assertLayout(page) {
  const viewport = page.viewportSize();
  for (const size of [PHONE, DESKTOP]) {
    await page.setViewportSize(size);
    await assertFits(page);
  }
  await page.setViewportSize(viewport);
  assert.equal(await page.locator("img, b").count(), 0);
}

/** Waits until the game lists exactly these mods in this order, each as "id version STATE". */
async function waitForMods(game, expected) {
  let actual;
  await until(async () => {
    const { mods } = await game.grpc("Game/GetState");
    actual = mods.map(({ info }) => `${info.id} ${info.version} ${info.state.slice(10)}`);
    return actual.join() === expected.join();
  }, () => `${actual.join()}\n${game.log()}`);
}

test("a mod is found, installed, updated and uninstalled, and each failure says why", async (t) => {
  const index = await startIndex(t);
  const key = await index.createKey("publisher");
  await index.publishMods([BANK, SHOP], key);
  const game = await startGame(t, { flags: ["--index", index.url] });
  const page = await openPage(t, `${game.url}/?tab=mods`, PHONE);
  const [status, shop] = [page.locator("#install-status"), page.locator("#package-shop")];
  await page.getByRole("button", { name: "Get mods" }).click();
  await waitForText(page, "2 mods");
  await page.getByLabel("Search the index").fill("SELLS");
  await page.locator("#package-bank").waitFor({ state: "detached" });
  await waitForText(shop, key.publisherKey.slice(0, 8));
  await assertLayout(page);

  index.sendArchive = (response, body) => response.end(body.reverse());
  await getButton(shop, "Install").click();
  await waitForText(status, "Nothing was installed");
  assert.match(await status.textContent(), /hash|SHA-256/);
  await assertLayout(page);
  await waitForMods(game, []);

  const { promise: resumed, resolve: resume } = Promise.withResolvers();
  index.sendArchive = (response, body) => {
    response.write(body.subarray(0, 100));
    resumed.then(() => response.end(body.subarray(100)));
  };
  await getButton(shop, "Install").press("Enter");
  await waitForText(status, "Downloading");
  await assertInView(status.getByRole("progressbar"));
  resume();
  await waitForText(status, "Installation complete");
  await waitForMods(game, ["bank 1.0.0 RUNNING", "shop 1.0.0 RUNNING"]);
  await getButton(status, "Close").click();
  await status.waitFor({ state: "hidden" });

  await index.publishMods([{ ...BANK, version: "1.1.0", permissions: ["stage"] }], key);
  await getButton(page, "Read the index again").click();
  await waitForText(page.locator("#updates"), "New permission, off until you grant it");
  await assertLayout(page);
  await getButton(page, "Installed").click();
  const bank = page.locator("#mod-bank");
  await getButton(bank, "Update to 1.1.0").click();
  await waitForMods(game, ["bank 1.1.0 RUNNING", "shop 1.0.0 RUNNING"]);
  assert.equal(await bank.getByRole("switch", { name: /^May draw/ }).isChecked(), false);

  await getButton(bank, "Uninstall").click();
  const dialog = page.getByRole("dialog");
  await waitForText(dialog, `will stop: ${MARKUP}`);
  await assertLayout(page);
  await getButton(dialog, "Uninstall").click();
  await waitForText(page.locator("#mod-shop"), "It needs Bank ^1.0.0, which is not installed.");
  assert.equal(existsSync(join(game.modsDir, "bank")), false);
  await page.getByRole("button", { name: /^Install bank/i }).click();
  await waitForMods(game, ["bank 1.1.0 RUNNING", "shop 1.0.0 RUNNING"]);
  await page.locator(".fault").waitFor({ state: "detached" });

  rmSync(join(index.directory, "index.json"));
  await page.getByRole("button", { name: "Get mods" }).click();
  await getButton(page, "Read the index again").click();
  await waitForText(page, "The index cannot be read");
  await waitForText(page, /index\.json.*404/);
});

test("an upload keeps to its publisher, whose change the player must accept", async (t) => {
  const index = await startIndex(t);
  const [key, otherKey] = [await index.createKey("publisher"), await index.createKey("other")];
  const game = await startGame(t);
  const page = await openPage(t, `${game.url}/?tab=mods&view=catalog`);
  const status = page.locator("#install-status");
  async function uploadFile(file, expected) {
    const chooser = page.waitForEvent("filechooser");
    await page.getByLabel("Install from a file").press("Space");
    await (await chooser).setFiles(file);
    await waitForText(status, expected);
  }
  await waitForText(page, "This game has no mod index");
  const notZip = { name: "<b>notes.zip", mimeType: "application/zip", buffer: Buffer.alloc(3e6) };
  await uploadFile(notZip, "<b>notes.zip");
  await uploadFile(
    await index.packMod({ ...BANK, version: "2.0.0" }, key),
    "Installation complete",
  );
  await waitForMods(game, ["bank 2.0.0 RUNNING"]);
  await uploadFile(await index.packMod({ ...BANK, version: "3.0.0" }, otherKey), /publisher|key/);
  await waitForText(status, "Nothing was installed");
  assert.equal(await getButton(status, "Replace it anyway").count(), 0);
  await uploadFile(await index.packMod(BANK, key), "Replace it anyway");
  await assertLayout(page);
  await getButton(status, "Replace it anyway").click();
  await waitForMods(game, ["bank 1.0.0 RUNNING"]);

  await getButton(page, "Installed").click();
  const [bank, dialog] = [page.locator("#mod-bank"), page.getByRole("dialog")];
  await bank.getByRole("button", { name: /^Signed/ }).click();
  await waitForText(dialog, key.publisherKey);
  await assertLayout(page);
  await page.keyboard.press("Escape");

  appendFileSync(join(game.modsDir, "bank/main.ts"), "// edited");
  await waitForMods(game, ["bank 1.0.0 BLOCKED"]);
  await waitForText(page.locator("#faults"), "Bank cannot start");
  await getButton(bank, "Review the publisher").click();
  await waitForText(dialog, "main.ts");
  assert.equal(await page.locator(":focus").textContent(), "Cancel");
  await assertLayout(page);
  await getButton(dialog, "Accept and start").click();
  await waitForMods(game, ["bank 1.0.0 RUNNING"]);

  await getButton(bank, "Uninstall").click();
  await getButton(dialog, "Uninstall").click();
  await waitForText(dialog, "edited or copied in by hand");
  assert.equal(existsSync(join(game.modsDir, "bank")), true);
  await getButton(dialog, "Delete them anyway").click();
  await waitForMods(game, []);
});

test("order, conflicts and profiles work by keyboard, and fit in French", async (t) => {
  const index = await startIndex(t);
  const bindKey =
    'settings.register({ options: [{ kind: "key", id: "k", label: "K", default: "O" }] });';
  const mods = [
    index.writeMod(BANK, bindKey),
    index.writeMod(SHOP, bindKey),
    index.writeMod({ id: "thief", name: "Thief", conflicts: { shop: "*" } }),
  ];
  const game = await startGame(t, { mods });
  const page = await openPage(t, `${game.url}/?tab=mods`, PHONE);
  await waitForText(page.locator("#mod-thief"), `It cannot run together with ${MARKUP}.`);
  await waitForText(page.locator("#mod-bank"), "Unsigned");

  await page.getByRole("button", { name: "Load order" }).press("Enter");
  await waitForText(page.locator("#conflicts"), "They use the same key: O");
  assert.equal(await getButton(page, "Move Bank down").isDisabled(), true);
  await getButton(page, "Move Thief up").press("Enter");
  await page.locator("#order-bank + #order-thief").waitFor();
  await page.keyboard.press("Enter");
  const saved = ["thief 1.0.0 BLOCKED", "bank 1.0.0 RUNNING", "shop 1.0.0 RUNNING"];
  await waitForMods(game, saved);

  await getButton(page, "Profiles").press("Enter");
  await page.getByLabel("Profile name").fill(`a/${MARKUP}`);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await waitForText(page.locator("#profiles"), "In use");
  await waitForText(page, (await game.grpc("Game/GetModSet")).hash);

  for (const language of ["fr", "en"]) {
    await game.grpc("Game/UpdateSettings", { language });
    for (const view of ["installed", "catalog", "profiles", "order"]) {
      await page.goto(`${game.url}/?tab=mods&view=${view}`);
      await assertLayout(page);
    }
  }

  await page.getByLabel("Position of Thief").fill("3");
  await page.keyboard.press("Enter");
  await page.locator("#order-shop + #order-thief").waitFor();
  await getButton(page, "Installed").press("Enter");
  await getButton(page, `Turn off ${MARKUP}`).press("Enter");
  await waitForMods(game, ["bank 1.0.0 RUNNING", "shop 1.0.0 DISABLED", "thief 1.0.0 RUNNING"]);
  await getButton(page, "Profiles").press("Enter");
  await getButton(page, "Apply").press("Enter");
  await waitForMods(game, saved);
  await getButton(page, "Remove profile").press("Enter");
  await getButton(page.getByRole("dialog"), "Remove").press("Enter");
  await waitForText(page, "No profiles yet");
});

test("a mod's file downloads in the window that was clicked, with its title as text", async (t) => {
  const song = chart("=1+1 é");
  const files = { "song.osu": song.file, "play.orplay": play(song, "Player", () => 0) };
  const game = await startGame(t, { mods: [example("profile")], files });
  const url = `${game.url}/?tab=profile/profile`;
  const page = await openPage(t, url);
  const otherWindow = await openWindow(page, url);
  otherWindow.on("download", () => assert.fail("the other window downloaded the file"));

  await game.grpc("Tabs/Act", { modId: "profile", id: "export" });
  await page.locator("#file-offers data").waitFor({ state: "attached" });
  const downloaded = page.waitForEvent("download");
  await getButton(page, "Export as CSV").click();
  const download = await downloaded;
  assert.equal(download.suggestedFilename(), "scores.csv");
  const text = readFileSync(await download.path(), "utf8");
  assert.match(text, /^\ufeffTitle,Difficulty,.*\r\n'=1\+1 é,.*,100,.*\r\n$/);

  const { fileOffers } = await game.grpc("Game/GetState");
  assert.deepEqual(fileOffers.map(({ id }) => id), [1]);
  assert.deepEqual(await game.grpc("Tabs/TakeFile", { id: 1 }), { name: "scores.csv", text });
});
