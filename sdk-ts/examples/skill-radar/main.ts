// A rating of the mod's own, shown in a tab and in Info, and used by a filter.

import { defineMod, type Field, library, ratings, type Source, tabs } from "@outrigger/sdk";
import { rateSkills } from "./skills.ts";

const SKILLS = [
  { id: "stream", label: "Stream" },
  { id: "chords", label: "Chords" },
  { id: "jacks", label: "Jacks" },
  { id: "holds", label: "Holds" },
  { id: "burst", label: "Burst" },
  { id: "stamina", label: "Stamina" },
];

const column = (id: string): Source => ({ kind: "column", rating: "skills", column: id });
const fields: Field[] = SKILLS.map(({ id, label }) => ({ label, source: column(id), decimals: 1 }));

export default defineMod({
  setup(): void {
    ratings.register({
      id: "skills",
      name: "Skills",
      columns: [{ id: "overall", label: "Overall" }, ...SKILLS],
      compute: rateSkills,
      // A rating that has panels follows the selected rate, in the tab below too.
      panels: [{
        kind: "metrics",
        title: "Skill rating",
        fields: [{ label: "Overall", source: column("overall"), decimals: 1 }],
      }],
    });
    tabs.register({
      id: "skills",
      title: "Skills",
      icon: "gauge",
      order: 10,
      panels: [
        { kind: "radar", title: "What this chart asks for", max: 25, fields },
        { kind: "leaderboard", title: "Best plays", limit: 8 },
        { kind: "text", text: "Each skill counts its own notes a second, where they are densest." },
      ],
    });
    library.filters.register({
      id: "demanding",
      name: "Demanding (skill 18+)",
      all: [{ source: column("overall"), op: "gte", value: 18 }],
    });
    // The filter needs a value for every chart. The game remembers those already rated.
    ratings.backfill("skills");
  },
});
