// Chart and play files for the game to import.

import { createHash } from "node:crypto";

/**
 * An osu!mania chart whose notes walk across the columns.
 * @param {string} title
 */
export function chart(
  title,
  { notes = 40, gapMs = 200, columns = [0, 1, 2, 3], artist = "Test Bot", keys = 4 } = {},
) {
  const taps = Array.from(
    { length: notes },
    (_, at) => [1000 + at * gapMs, columns[at % columns.length]],
  );
  const file = [
    "osu file format v14",
    "[General]\nMode: 3",
    `[Metadata]\nTitle:${title}\nArtist:${artist}\nCreator:${artist}\nVersion:${artist}`,
    `[Difficulty]\nCircleSize:${keys}\nOverallDifficulty:8`,
    "[TimingPoints]\n0,400,4,2,0,100,1,0",
    "[HitObjects]",
    ...taps.map(([timeMs, column]) =>
      `${Math.floor(512 * (column + 0.5) / keys)},192,${timeMs},1,0,0:0:0:0:`
    ),
  ].join("\n");
  return { file, taps };
}

/**
 * A play of a `chart`.
 * @param {string | null} playerName
 * @param {(index: number) => number | null} lateMs How late each note is hit; `null` skips it.
 */
export function play({ file, taps }, playerName, lateMs, extra = {}) {
  const edges = taps.flatMap(([timeMs, column], index) => {
    const down = timeMs + lateMs(index);
    return lateMs(index) === null ? [] : [[down, column, true], [down + 30, column, false]];
  });
  return JSON.stringify({
    format: "outrigger-play",
    version: 1,
    chartMd5: createHash("md5").update(file).digest("hex"),
    playerName,
    playedAtMs: 1_750_000_000_000,
    rate: 1,
    modifiers: [],
    rules: { judgement: "osu-v1", hardRock: false, easy: false, classic: false },
    abandoned: false,
    autoplay: false,
    unreproducible: null,
    edges: edges.sort((a, b) => a[0] - b[0]),
    ...extra,
  });
}
