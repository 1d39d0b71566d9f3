// Real plays fill the codex: finishing a chart discovers it, and finishing a pack pays.

import {
  defineMod,
  game,
  progression,
  type QuestDeclaration,
  type SetDeclaration,
  settings,
} from "@outrigger/sdk";
import { idOf, type Pack, PACKS, STYLES } from "./packs.ts";

const SONGS = PACKS.flatMap(({ songs, color }) =>
  songs.map(([name, description, rarity]) => (
    { id: idOf(name), category: "songs", name, description, rarity, color }
  ))
);

export default defineMod({
  setup(ctx): void {
    settings.register({
      options: [{
        kind: "toggle",
        id: "playbacks",
        label: "Count replays that I watch",
        default: true,
      }],
    });
    progression.register({
      currencies: [{ id: "pearl", name: "Pearl" }],
      categories: [{ id: "songs", name: "Songs", favourite: {} }, { id: "styles", name: "Styles" }],
      entries: [
        ...SONGS,
        ...STYLES.map(({ fits: _, ...style }) => ({
          ...style,
          category: "styles",
          color: "#e08a4c",
        })),
      ],
      sets: [...PACKS.map(setOf), {
        id: "all-rounder",
        name: "All-rounder",
        members: STYLES.map(({ id }) => id),
        milestones: [{ count: 3, reward: { pearl: 3 } }],
        quests: [
          every("keys", "Every layout"),
          every("texture", "Every texture"),
          every("length", "Every length"),
        ],
      }],
      feats: [{ id: "encore", name: "Encore", description: "Finish a chart twice in a row." }],
    });

    let previous = 0;
    ctx.on("play.end", ({ chartId, abandoned, playback, bot }) => {
      const chart = game.song;
      if (abandoned || bot || !chart) return;
      if (playback && !settings.get<boolean>("playbacks")) return;
      for (const { id } of STYLES.filter((style) => style.fits(chart))) progression.discover(id);
      const song = SONGS.find(({ name }) => name.toLowerCase() === chart.title.toLowerCase());
      if (song) progression.discover(song.id);
      if (chartId === previous) progression.award("encore");
      previous = chartId;
    });
  },
});

function setOf({ id, name, songs, unlock }: Pack): SetDeclaration {
  return {
    id,
    name,
    members: songs.map(([title]) => idOf(title)),
    unlock,
    milestones: [{ count: 1, reward: { pearl: 2 } }],
    quests: [{ id: "songs", title: "Every song", criterion: {}, reward: { pearl: 20 } }],
  };
}

function every(family: string, title: string): QuestDeclaration {
  return { id: family, title, criterion: { family }, reward: { pearl: 10 } };
}
