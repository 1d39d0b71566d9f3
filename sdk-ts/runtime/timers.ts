// Timers. The sidecar keeps them, and starts a dispatch for each that is due.

import * as handlers from "./handlers.ts";
import { flush, Outgoing, outputView, queueText, reserve } from "./pipe.ts";
import { config } from "./config.ts";

interface Timer extends handlers.Handler {
  /** Holds the stack that set it, until that has been reported. */
  origin?: { stack?: string };
}

interface TimerSpec {
  readonly delayMs: number;
  readonly repeat: boolean;
  readonly isGameTime: boolean;
}

type Setter = (callback: unknown, delay: unknown, ...args: unknown[]) => number;

const RealError = Error as unknown as {
  stackTraceLimit: number;
  captureStackTrace(holder: object, above: unknown): void;
};
const { captureStackTrace } = RealError;
/** The caller may be `gameClock`, or a built-in such as `forEach`. */
const ORIGIN_FRAMES = 2;

const timers = new Map<number, Timer>();

function setter(api: string, repeat: boolean, isGameTime = false): Setter {
  const set: Setter = (callback, delay, ...args) => {
    const run = typeof callback !== "function" ? callback : (): void => {
      if (!repeat) {
        timers.delete(timer.id);
        handlers.forget(timer.id);
      }
      callback(...args);
    };
    const delayMs = Math.min(Math.max(Number(delay) || 0, 0), 2 ** 31);
    const spec = { delayMs, repeat, isGameTime };
    const isPlain = typeof run === "function" && config.phase !== "load" && handlers.hasRoom();
    const timer: Timer = isPlain
      ? post(run as Timer["run"], spec, set)
      : handlers.register(api, { timer: spec }, run)[0];
    timers.set(timer.id, timer);
    return timer.id;
  };
  return set;
}

function post(run: Timer["run"], spec: TimerSpec, caller: Setter): Timer {
  // Turning a stack into text is most of a timer's cost, so that waits until it fires.
  const [origin, limit] = [{}, RealError.stackTraceLimit];
  RealError.stackTraceLimit = ORIGIN_FRAMES;
  captureStackTrace(origin, caller);
  RealError.stackTraceLimit = limit;
  const at = reserve(Outgoing.timer, 14);
  const timer = handlers.add({ id: handlers.nextId(), run, origin });
  outputView.setUint32(at, timer.id, true);
  outputView.setFloat64(at + 4, spec.delayMs, true);
  outputView.setUint8(at + 12, spec.repeat ? 1 : 0);
  outputView.setUint8(at + 13, spec.isGameTime ? 1 : 0);
  return timer;
}

function clear(id: number): void {
  if (timers.delete(id)) handlers.unregister(id);
}

export function fire(id: number): void {
  // A request's timeout is a handler too.
  const timer: Timer = handlers.withId(id);
  if (timer.origin) {
    queueText(Outgoing.origin, id, `${timer.origin.stack}`.slice(0, 8192));
    timer.origin = undefined;
    flush();
    handlers.begin(id);
  }
  handlers.invoke(timer);
}

export const gameTimers = {
  setGameTimeout: setter("gameClock.setTimeout", false, true),
  setGameInterval: setter("gameClock.setInterval", true, true),
};

/** The globals that replace the engine's own. */
export const timerGlobals = {
  setTimeout: setter("setTimeout", false),
  setInterval: setter("setInterval", true),
  clearTimeout: clear,
  clearInterval: clear,
};
