// A chart as a test describes it, and as the game would send it.

import type { Note } from "./kits/rhythm.ts";
import type { ChartInfo } from "./contract.ts";

/** A chart for a test. The counts, the length and the densities follow from its notes. */
export interface TestChart extends Partial<Omit<ChartInfo, "notes">> {
  /** A note is a tap in the first column unless it says otherwise; one with an `endMs` is a hold. */
  readonly notes?: readonly (Partial<Note> & Pick<Note, "timeMs">)[];
}

/** The contract's `Chart`. */
export function completeChart(chart: TestChart): { info: ChartInfo; notes: object } {
  const { notes: given = [], ...stated } = chart;
  const notes = given.map(({ timeMs, endMs = timeMs, column = 0, kind }): Note => (
    { timeMs, endMs, column, kind: kind ?? (endMs > timeMs ? "hold" : "tap") }
  )).sort((a, b) => a.timeMs - b.timeMs);
  const hittable = notes.filter((note) => note.kind !== "mine");
  const holds = notes.filter((note) => note.kind === "hold" || note.kind === "roll").length;
  const durationMs = hittable.reduce(
    (ms, note) => Math.max(ms, note.endMs - hittable[0].timeMs),
    0,
  );
  const info: ChartInfo = {
    chartId: 1,
    title: "Test Song",
    artist: "Test Artist",
    difficulty: "Normal",
    creator: "Test Creator",
    keys: notes.reduce((keys, note) => Math.max(keys, note.column + 1), 4),
    notes: hittable.length,
    holds,
    holdRatio: holds && holds / hittable.length,
    durationMs,
    bpm: 120,
    averageNps: durationMs && hittable.length * 1000 / durationMs,
    peakNps: densestSecond(hittable),
    plays: 0,
    ...stated,
  };
  const fields = ["timeMs", "endMs", "column", "kind"] as const;
  const lists = fields.map((field) => [field, notes.map((note) => note[field])]);
  return { info, notes: Object.fromEntries(lists) };
}

function densestSecond(notes: readonly Note[]): number {
  let first = 0;
  return notes.reduce((most, note, last) => {
    while (note.timeMs - notes[first].timeMs >= 1000) first++;
    return Math.max(most, last - first + 1);
  }, 0);
}
