// A rating that exists to feed filters, and modifiers that turn any chart into a drill.

import {
  defineMod,
  gameplay,
  library,
  type RatedChart,
  ratings,
  tabs,
  values,
} from "@outrigger/sdk";

const PATTERNS = [
  { id: "stream", label: "Streams", atLeast: 60 },
  { id: "chord", label: "Chords", atLeast: 30 },
  { id: "jack", label: "Jacks", atLeast: 20 },
];

export default defineMod({
  setup(ctx): void {
    const columns = PATTERNS.map(({ id, label }) => ({ id, label }));
    ratings.register({ id: "mix", name: "Patterns", columns, compute: patternShares });
    for (const { id, label, atLeast } of PATTERNS) {
      const source = { kind: "column", rating: "mix", column: id } as const;
      library.filters.register({ id, name: label, all: [{ source, op: "gte", value: atLeast }] });
    }
    library.filters.register({
      id: "long-notes",
      name: "Long notes",
      all: [{ source: { kind: "chart", metric: "holdRatio" }, op: "gte", value: 0.3 }],
    });

    gameplay.register({ id: "mirror", name: "Mirror", operations: [{ kind: "mirror" }] });
    gameplay.register({ id: "taps", name: "Taps only", operations: [{ kind: "holdsToTaps" }] });
    gameplay.register({
      id: "holds",
      name: "All holds",
      operations: [{ kind: "tapsToHolds", gapMs: 120, minLengthMs: 80 }],
    });

    tabs.extend({
      tab: "mods",
      slot: "bottom",
      order: 10,
      panels: [{
        kind: "bars",
        title: "Pattern Finder",
        max: 100,
        fields: [{ label: "Library read, %", source: { kind: "value", key: "read" }, decimals: 0 }],
      }],
    });
    ctx.on("ratings.progress", ({ done, total }) => {
      values.set("read", total === 0 ? 100 : 100 * done / total);
    });
    ratings.backfill("mix");
  },
});

/** The percentage of rows that are single notes, chords, or repeat a column of the row before. */
function patternShares(chart: RatedChart): Record<string, number> {
  const playable = chart.notes.filter((note) => note.kind !== "mine");
  const rows = Map.groupBy(playable, (note) => note.timeMs);
  const shares = { stream: 0, chord: 0, jack: 0 };
  let before: number[] = [];
  for (const row of rows.values()) {
    const now = row.map((note) => note.column);
    const repeats = now.some((column) => before.includes(column));
    shares[repeats ? "jack" : now.length > 1 ? "chord" : "stream"] += 100 / rows.size;
    before = now;
  }
  return shares;
}
