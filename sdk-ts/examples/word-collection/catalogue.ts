// Builds the catalogue from the words. A set holds its words and their parts, so most parts are
// members of several sets.

import type {
  CatalogueDeclaration,
  EntryDeclaration,
  QuestDeclaration,
  Rarity,
  SetDeclaration,
} from "@outrigger/sdk";
import { type Meanings, PREFIXES, SUFFIXES, type Theme, THEMES } from "./words.ts";

export interface Word {
  entry: EntryDeclaration;
  /** The ids of its prefix and suffix. */
  parts: string[];
}

export const WORDS: readonly Word[] = THEMES.flatMap(wordsOf);

export const catalogue: CatalogueDeclaration = {
  currencies: [{ id: "ink", name: "Ink" }, { id: "hourglass", name: "Hourglass" }],
  categories: [{ id: "parts", name: "Word parts" }, { id: "words", name: "Words" }],
  entries: [
    ...parts(PREFIXES, "prefix", (id) => `${id}-`),
    ...parts(SUFFIXES, "suffix", (id) => `-${id}`),
    ...WORDS.map((word) => word.entry),
  ],
  sets: THEMES.map(setOf),
  longQuests: [{
    id: "prefix-hunter",
    title: "Sets with every prefix found",
    condition: { kind: "sets", family: "prefix" },
    tiers: [
      { count: 1, reward: { ink: 10 } },
      { count: 3, reward: { ink: 50, hourglass: 1 } },
      { count: 6, reward: { ink: 150, hourglass: 3 } },
    ],
  }],
};

function parts(
  meanings: Meanings,
  family: string,
  name: (id: string) => string,
): EntryDeclaration[] {
  const color = family === "prefix" ? "#4fa89b" : "#d9776b";
  return Object.entries(meanings).map(([id, description]) => (
    { id, category: "parts", name: name(id), description, family, color }
  ));
}

function wordsOf({ words, color }: Theme): Word[] {
  return Object.entries(words).flatMap(([rarity, meanings]) =>
    Object.entries(meanings).map(([written, description]) => {
      const pieces = written.split("-");
      const [id, first, last] = [pieces.join(""), pieces[0], pieces[pieces.length - 1]];
      return {
        entry: { id, category: "words", name: id, description, color, rarity: rarity as Rarity },
        parts: [...first in PREFIXES ? [first] : [], ...last in SUFFIXES ? [last] : []],
      };
    })
  );
}

function setOf(theme: Theme): SetDeclaration {
  const words = wordsOf(theme);
  const every = (family: string, id: string): QuestDeclaration => (
    { id, title: `Every ${family}`, criterion: { family }, reward: { ink: 20, hourglass: 1 } }
  );
  const ofRarity = (rarity: Rarity, reward: Record<string, number>): QuestDeclaration => (
    { id: rarity, title: `Every ${rarity} word`, criterion: { category: "words", rarity }, reward }
  );
  const rares = words.filter(({ entry }) => entry.rarity === "rare").length;
  return {
    id: theme.id,
    name: theme.name,
    members: [...new Set(words.flatMap(({ entry, parts }) => [entry.id, ...parts]))],
    unlock: theme.unlock,
    milestones: [{ count: 5, reward: { ink: 5 } }, { count: 12, reward: { ink: 15 } }],
    quests: [
      every("prefix", "prefixes"),
      every("suffix", "suffixes"),
      ofRarity("common", { ink: 20 }),
      ofRarity("uncommon", { ink: 30, hourglass: 1 }),
      ...rares >= 3 ? [ofRarity("rare", { ink: 40, hourglass: 1 })] : [],
    ],
  };
}
