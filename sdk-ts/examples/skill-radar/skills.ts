import type { Note, RatedChart } from "@outrigger/sdk";

/** A second note in the same column within this time needs a wrist motion. */
const JACK_MS = 220;

/** Each skill is the density of its own kind of note, in notes a second. */
export function rateSkills(chart: RatedChart): Record<string, number> {
  const notes = chart.notes.filter((note) => note.kind !== "mine");
  const rows = [...Map.groupBy(notes, (note) => note.timeMs).values()];
  const lastInColumn = new Map<number, number>();
  const jacks = notes.filter(({ column, timeMs }) => {
    const gap = timeMs - (lastInColumn.get(column) ?? -Infinity);
    lastInColumn.set(column, timeMs);
    return gap <= JACK_MS;
  });
  return {
    overall: peakDensity(notes, 8),
    stream: peakDensity(rows.filter((row) => row.length === 1).flat(), 4),
    chords: peakDensity(rows.filter((row) => row.length > 1).flat(), 4),
    jacks: peakDensity(jacks, 4),
    holds: peakDensity(notes.filter((note) => note.endMs > note.timeMs), 4),
    burst: peakDensity(notes, 1),
    stamina: peakDensity(notes, 45),
  };
}

/** Notes a second in the busiest stretch of this length. Times already follow the rate. */
function peakDensity(notes: readonly Note[], seconds: number): number {
  let first = 0;
  let most = 0;
  notes.forEach((note, last) => {
    while (note.timeMs - notes[first].timeMs >= seconds * 1000) first++;
    most = Math.max(most, last - first + 1);
  });
  return most / seconds;
}
