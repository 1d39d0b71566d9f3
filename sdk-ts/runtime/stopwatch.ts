// How long each of a dispatch's handler runs takes.
//
// The fine clock costs more to read than a quick handler does to run. So after a streak of quick
// runs, it is read for a group of them, and the coarse clock ends the group at any slow one.

import { Outgoing, queue } from "./pipe.ts";

const BUCKETS_PER_DOUBLING = 4;
const HEADER_BYTES = 8;
const QUICK_MS = 0.002;
const GROUP_RUNS = 16;
const LINE_FEED = 10;
const coarseNow = Date.now;

let fineNow: () => number;
/** The slowest handler's id and time, a bucket for the time of each run, then a line feed. */
const report = new Uint8Array(8192);
const reportView = new DataView(report.buffer);
let reportSize = HEADER_BYTES;

/** When the fine clock was last read, and the rest of what is not a small integer. */
export const times = { lastMs: 0.5, coarseMs: 0.5, slowestMs: 0, usualMs: 0.5 };
let streak = 0;
/** The runs that have ended since `lastMs`. */
let untimed = 0;

/** Takes the real clock, which mods never see. */
export function open(now: () => number): void {
  fineNow = now;
}

export function start(): number {
  streak = 0;
  return times.lastMs = fineNow();
}

export function endRun(id: number): void {
  const isGrouped = streak >= GROUP_RUNS;
  if (isGrouped && untimed < GROUP_RUNS && coarseNow() === times.coarseMs) return void untimed++;
  const endMs = fineNow();
  const evenMs = (endMs - times.lastMs) / (untimed + 1);
  // All but the last ended within a millisecond, so a long group is the last one's doing.
  if (evenMs < QUICK_MS) times.usualMs = evenMs;
  const ms = endMs - times.lastMs - untimed * times.usualMs;
  countUntimed();
  count(ms, 1);
  if (ms > times.slowestMs) {
    times.slowestMs = ms;
    reportView.setUint32(0, id, true);
  }
  times.lastMs = endMs;
  streak = evenMs < QUICK_MS ? streak + 1 : 0;
  if (streak >= GROUP_RUNS) times.coarseMs = coarseNow();
}

function countUntimed(): void {
  if (untimed > 0) count(times.usualMs, untimed);
  untimed = 0;
}

function count(ms: number, runs: number): void {
  const bucket = Math.log2(1 + ms * 1000) * BUCKETS_PER_DOUBLING;
  for (; runs > 0 && reportSize < report.length - 1; runs--) report[reportSize++] = bucket;
}

/** Queues the frame that ends the dispatch. */
export function queueReport(): void {
  countUntimed();
  reportView.setFloat32(4, times.slowestMs, true);
  // Deno's stdout is line-buffered. It splits a write after the last line feed, which is also the
  // key of most messages' first field, so ending with one saves a system call and a wake-up.
  report[reportSize] = LINE_FEED;
  queue(Outgoing.done, report, reportSize + 1);
  reportSize = HEADER_BYTES;
  times.slowestMs = 0;
}
