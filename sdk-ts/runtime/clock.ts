// The time as mods see it. The sidecar knows every reading, so that a run can be replayed.

import { flushes, Outgoing, outputView, request, reserve } from "./pipe.ts";
import { config } from "./config.ts";

const RealDate = Date;
/** Reads closer together than this give one reading, which keeps recordings short. */
const STEP_MS = 0.05;

let realNow: () => number;
const time = { unixMs: 0.5, elapsedMs: 0.5, realMs: 0.5 };
let wasRead = false;
/** How often the reading was given again or, if it was asked for, may yet be. */
let repeats = 0;
/** Where its count lies in the output, until the next flush. */
let repeatsAt = 0;
let flushesBefore = -1;

export function open(now: () => number): void {
  realNow = now;
}

export function setTime(unixMs: number, elapsedMs: number, realMs: number): void {
  time.unixMs = unixMs;
  time.elapsedMs = elapsedMs;
  time.realMs = realMs;
  repeats = 0;
  wasRead = false;
}

export function nextEvent(): void {
  wasRead = false;
}

/** An event's first read is free. Later ones look, so that time passes within a handler. */
function read(): typeof time {
  if (!wasRead) wasRead = true;
  else if (config.usesSystemClock) measure();
  else if (repeats-- <= 0) {
    const reading = request({ kind: "clock" }) as typeof time & { repeats: number };
    ({ unixMs: time.unixMs, elapsedMs: time.elapsedMs, repeats } = reading);
  }
  return time;
}

function measure(): void {
  const realMs = realNow(), passedMs = realMs - time.realMs;
  if (passedMs < STEP_MS && flushesBefore === flushes) {
    return outputView.setUint32(repeatsAt, ++repeats, true);
  }
  const at = reserve(Outgoing.clock, 20);
  outputView.setFloat64(at, time.unixMs += passedMs, true);
  outputView.setFloat64(at + 8, time.elapsedMs += passedMs, true);
  outputView.setUint32(repeatsAt = at + 16, repeats = 0, true);
  time.realMs = realMs;
  flushesBefore = flushes;
}

export function readElapsedMs(): number {
  return read().elapsedMs;
}

function unixMs(): number {
  return Math.floor(read().unixMs);
}

/** The globals that replace the engine's own. */
export function clockGlobals(): Record<string, unknown> {
  // Not a proxy, through which `Date.now` would take longer to find than to run.
  const date = function Date(...args: unknown[]): unknown {
    if (!new.target) return new RealDate(unixMs()).toString();
    return Reflect.construct(RealDate, args.length > 0 ? args : [unixMs()], new.target);
  };
  RealDate.now = unixMs;
  Object.defineProperties(date, Object.getOwnPropertyDescriptors(RealDate));
  RealDate.prototype.constructor = date;
  return { Date: date, performance: { now: readElapsedMs } };
}
