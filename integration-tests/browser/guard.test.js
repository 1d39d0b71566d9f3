import assert from "node:assert/strict";
import { once } from "node:events";
import { statSync } from "node:fs";
import { createServer, get } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { startGame, withSecret } from "./harness/game.js";
import { newBrowser, openPage } from "./harness/page.js";

test("another site's page can neither read the screen, frame it nor post to it", async (t) => {
  const game = await startGame(t);
  // Even one that has the secret.
  const settings = withSecret(`${game.url}/settings`);
  const site = createServer((_, response) =>
    response.setHeader("content-type", "text/html").end(`
    <iframe src="${game.printed}"></iframe>
    <form method="post" action="${settings}"><button name="theme" value="paper">Go</button></form>`)
  );
  await once(site.listen(0, "127.0.0.1"), "listening");
  t.after(() => site.close().closeAllConnections());
  const page = await openPage(t, game.url);
  page.context().removeAllListeners("console");
  await page.goto(`http://127.0.0.1:${site.address().port}`);

  assert.equal(await page.frames()[1].locator("main").count(), 0);
  const outcomes = await page.evaluate(([url, settings]) => {
    const body = new URLSearchParams({ theme: "paper" });
    const tries = [fetch(url), fetch(settings, { method: "POST", mode: "no-cors", body })];
    return Promise.all(tries.map((sent) => sent.then((answer) => answer.text(), () => "")));
  }, [game.printed, settings]);
  assert.deepEqual(outcomes, ["", ""]);
  await page.click("button");
  await page.getByText("the screen answers only to its own pages").waitFor();
  assert.equal((await game.grpc("Game/GetState")).settings.theme, "");
});

test("a request under another host name is refused", async (t) => {
  const game = await startGame(t);
  for (const [host, status] of [["localhost", 200], ["site.test", 403]]) {
    const [response] = await once(
      get(game.printed, { headers: { host }, agent: false }),
      "response",
    );
    assert.equal(response.resume().statusCode, status);
  }
});

test("without the secret, which only its owner can read, nothing is shown or done", async (t) => {
  const game = await startGame(t);
  assert.equal(statSync(join(game.dataDir, "screen.secret")).mode & 0o077, 0);
  const secret = new URL(game.printed).searchParams.get("secret");
  const body = new URLSearchParams({ theme: "paper" });
  for (const query of ["", "?secret=", `?secret=${secret.slice(0, -1)}`, `?secret=${secret}0`]) {
    for (const path of ["/", "/codex", "/changes", "/play/frames", "/play/chart", "/no/such"]) {
      assert.equal((await fetch(game.url + path + query)).status, 403, path + query);
    }
    for (const path of ["/settings", "/mods/grant", "/mods/enable", "/codex/claim"]) {
      assert.equal((await fetch(game.url + path + query, { method: "POST", body })).status, 403);
    }
  }
  assert.equal((await game.grpc("Game/GetState")).settings.theme, "");
  const stranger = await newBrowser(t);
  await stranger.goto(game.url);
  await stranger.getByText("This screen is private").waitFor();
  assert.ok(!(await stranger.content()).includes(secret));
});

test("a browser that has used the printed address stays in, and tells no other port", async (t) => {
  const [game, other] = [await startGame(t), await startGame(t)];
  const page = await newBrowser(t);
  for (const { printed, url } of [game, other]) {
    await page.goto(printed);
    assert.equal(page.url(), `${url}/`);
  }
  assert.deepEqual(await page.context().cookies(), []);

  await game.restart();
  for (const address of [`${other.url}/`, `${game.url}/?secret=wrong`, `${game.url}/?tab=mods`]) {
    await page.goto(address);
    await page.getByText("No charts yet").waitFor();
  }
  await page.getByRole("link", { name: "Codex" }).click();
  await page.waitForURL(`${game.url}/codex`);
  await page.goBack();
  await page.getByText("No mods installed").waitFor();
  await page.reload();
  await page.selectOption("[name=theme]", "paper");
  await page.locator("link[href$='paper.css']").waitFor({ state: "attached" });
  assert.equal(page.url(), `${game.url}/?tab=mods`);
});
