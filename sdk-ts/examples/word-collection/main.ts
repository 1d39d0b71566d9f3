// Collection quests: sets, rarities, reused members, locks and a secret legendary.

import { defineMod, progression, settings, storage } from "@outrigger/sdk";
import { catalogue, type Word, WORDS } from "./catalogue.ts";

/** What plays teach, in order. The legendary must be spelled. */
const LESSONS = WORDS.filter(({ entry }) => entry.rarity !== "legendary");

/** The words spelled or taught so far, so that a play teaches new ones. */
let known: Set<string>;

export default defineMod({
  setup(ctx): void {
    progression.register(catalogue);
    settings.register({
      options: [{ kind: "text", id: "spell", label: "Spell some words", default: "" }],
    });

    // An earlier version kept only the number of lessons given.
    const taught = LESSONS.slice(0, storage.get<number>("taught") ?? 0);
    known = new Set(storage.get<string[]>("known") ?? taught.map(({ entry }) => entry.id));

    ctx.on("settings.changed", ({ options }) => {
      const spelled = String(options.spell ?? "").toLowerCase().split(/[^a-z]+/);
      WORDS.filter(({ entry }) => spelled.includes(entry.id)).forEach(learn);
    });
    ctx.on("play.end", ({ accuracy, abandoned, bot }) => {
      if (abandoned || bot) return;
      const unknown = LESSONS.filter(({ entry }) => !known.has(entry.id));
      unknown.slice(0, accuracy >= 90 ? 3 : 1).forEach(learn);
    });
    ctx.on("progression.claimed", ({ quest, reward }) => {
      console.log(`${quest} paid ${reward.ink} ink`);
    });
  },
});

function learn({ entry, parts }: Word): void {
  for (const id of [...parts, entry.id]) progression.discover(id);
  storage.set("known", [...known.add(entry.id)]);
}
