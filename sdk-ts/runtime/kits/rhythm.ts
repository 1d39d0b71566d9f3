// The rhythm kit's side of the worker: copies of the chart and of recent hits, and `compute`.

import { kits } from "../../src/bridge.ts";
import type { ChartInfo, Hit, NoteKind } from "../../src/contract.ts";
import type { Note, RatedChart, RhythmWorker } from "../../src/kits/rhythm.ts";
import { observe, onListen } from "../events.ts";
import { copyOf, takeJobs } from "../kit.ts";
import { parseJson, viewOf } from "../pipe.ts";

const RECENT_HITS = 1024;
const NOTE_BYTES = 18;
const NOTE_KINDS: readonly NoteKind[] = ["tap", "hold", "roll", "mine", "lift"];

/** A ring, in which the hit that was counted as `n` lies at `n % RECENT_HITS`. */
const recent: Hit[] = [];
let counted = 0;
let keepsHits = false;

kits.rhythm = {
  song: () => copyOf("song", parseJson) as ChartInfo | null,
  notes: () => copyOf("notes", decodeNotes),
  hits(): readonly Hit[] {
    keepHits();
    const oldest = counted % RECENT_HITS;
    return recent.slice(oldest).concat(recent.slice(0, oldest));
  },
  setCompute: (rating, compute) =>
    takeJobs("ratings.register", rating, (input) => compute(decodeRatedChart(input))),
} satisfies RhythmWorker;
onListen.set("game.hit", keepHits);

function keepHits(): void {
  if (!keepsHits) observe("game.hit", (hit: Hit) => void (recent[counted++ % RECENT_HITS] = hit));
  keepsHits = true;
}

/** A length, that much JSON, then the notes. */
function decodeRatedChart(bytes: Uint8Array): RatedChart {
  const notesStart = 4 + viewOf(bytes).getUint32(0, true);
  const info = parseJson(bytes.subarray(4, notesStart)) as RatedChart;
  return { ...info, notes: decodeNotes(bytes.subarray(notesStart)) };
}

function decodeNotes(bytes: Uint8Array): Note[] {
  const view = viewOf(bytes);
  const decoded: Note[] = [];
  for (let at = 0; at < bytes.length; at += NOTE_BYTES) {
    decoded.push({
      timeMs: view.getFloat64(at, true),
      endMs: view.getFloat64(at + 8, true),
      column: bytes[at + 16],
      kind: NOTE_KINDS[bytes[at + 17]],
    });
  }
  return decoded;
}
