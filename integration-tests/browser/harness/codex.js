// A game with progression mods, and ways to move it along.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { example, startGame, until } from "./game.js";
import { openPage } from "./page.js";

export const LISTS = [
  "",
  "/recipes",
  "/skills",
  "/feats",
  "/statistics",
  "/quests",
  "/atlas",
  "/plans",
  "/history",
  "/passport",
  "/player",
];

export async function start(
  t,
  mods = ["block-world", "word-collection", "chart-packs"].map(example),
) {
  const game = await startGame(t, { mods });
  const key = readFileSync(join(game.runDir, "admin.key"), "utf8");
  return {
    ...game,
    admin: (method, request) =>
      game.grpc(`ProgressionAdmin/${method}`, request, [`outrigger-admin: ${key}`]),
    set: (modId, option, text) =>
      game.grpc("Game/UpdateMod", { modId, options: { [option]: { text } } }),
  };
}

/** Takes the local player part of the way through the word and block mods. */
export async function advance(game) {
  await game.set("word-collection", "spell", "unload refloat outrigger forecastle seedless");
  for (const trip of ["South-west", "North-west", "Inland"]) {
    await game.set("block-world", "travel", trip);
  }
  for (const query of ["seedless", "heron"]) {
    await until(async () => (await game.grpc("Progression/Search", { query })).entries.length);
  }
}

/**
 * Has each `goto` carry a credential, as the page's own links do. Without it, door.js would load
 * each page twice.
 * @param {import("playwright-core").Page} page
 * @param {string} credential
 */
export function addCredential(page, credential) {
  const goto = page.goto;
  page.goto = (url) => {
    const address = new URL(url);
    address.searchParams.set("credential", credential);
    return goto(address.href);
  };
}

/** A page signed in, through its form, as a new player who has found only sand. */
export async function signIn(t, game, player, operator) {
  const { credential } = await game.admin("Admit", { player, name: player });
  await game.admin("SetOperator", { player, operator });
  await game.admin("Report", {
    player,
    catalogue: "block-world",
    calls: [{ progressionDiscover: { id: "sand" } }],
  });
  const page = await openPage(t, `${game.url}/codex/player`);
  await page.fill("#credential", credential);
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: player }).waitFor();
  addCredential(page, credential);
  return page;
}
