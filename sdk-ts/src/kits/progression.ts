// A mod's side of the codex: it declares and reports, and the game keeps and filters.

import { worker } from "../bridge.ts";
import type { CatalogueDeclaration, Exploration } from "../contract.ts";

/** By call, the ids that the sidecar has found in the catalogue, which never changes. */
const known: Record<string, Set<string>> = {};
/** A longer list's ids are learned one by one, to spare the mod's memory. */
const LONGEST_KEPT = 65536;

/** Lets even the first report of an id go on without waiting. */
function learn(catalogue: CatalogueDeclaration): void {
  const lists = {
    discover: catalogue.entries,
    award: catalogue.feats,
    grant: catalogue.aptitudes,
    reveal: catalogue.recipes,
    givePlan: catalogue.plans,
    remember: catalogue.moments,
  };
  for (const [call, list] of Object.entries(lists)) {
    if (!Array.isArray(list) || list.length > LONGEST_KEPT) continue;
    known[`progression.${call}`] = new Set(list.map(({ id }) => id));
  }
}

function report(name: string, argument: { id: string; amount?: number }): void {
  const ids = known[name] ??= new Set();
  if (ids.has(argument.id)) return void worker().post(name, argument);
  worker().call(name, argument);
  ids.add(argument.id);
}

/**
 * The codex, passport and quests. Ids are those of the mod's own catalogue, and one that it does
 * not hold throws. Only `count` and `train` add up: any other report is harmless to repeat.
 *
 * The game answers by `progression.favourites` and `progression.claimed`.
 */
export const progression = {
  /** Declares the whole catalogue, once. Progress is kept by id across upgrades. */
  register(catalogue: CatalogueDeclaration): void {
    worker().call("progression.register", catalogue);
    learn(catalogue);
  },
  /** The player discovered an entry. */
  discover(id: string): void {
    report("progression.discover", { id });
  },
  /** The player earned a feat. One with a `goal` needs no call. */
  award(id: string): void {
    report("progression.award", { id });
  },
  /** The player gained an aptitude. */
  grant(id: string): void {
    report("progression.grant", { id });
  },
  /** The player learned a recipe. It shows once its result is discovered too. */
  reveal(id: string): void {
    report("progression.reveal", { id });
  },
  /** The player received a plan, which discovers none of its materials. */
  givePlan(id: string): void {
    report("progression.givePlan", { id });
  },
  /** Writes a declared moment in the player's history. */
  remember(id: string): void {
    report("progression.remember", { id });
  },
  /** Adds a whole number to a statistic, or offers it to one declared `best`. */
  count(id: string, amount = 1): void {
    report("progression.count", { id, amount });
  },
  /** Adds points to a skill. */
  train(id: string, amount = 1): void {
    report("progression.train", { id, amount });
  },
  /** The player stands on a cell of a map. It is recorded even while the map is locked. */
  explore(cell: Exploration): void {
    worker().call("progression.explore", cell);
  },
};
