// The mod's functions: registering them, and running them so that the sidecar knows which one
// to blame.

import { flush, Outgoing, outputView, request, reserve, sendText, toJson } from "./pipe.ts";
import * as stopwatch from "./stopwatch.ts";
import { config } from "./config.ts";

export { nextEvent } from "./clock.ts";

export interface Handler {
  readonly id: number;
  readonly run: (argument: never) => unknown;
}

interface Engine {
  drain(): void;
  exit(code: number): never;
  countUnhandledEvents(): number;
}

/** The sidecar hears of progress this often, so that a long batch is not one long handler. */
const PROGRESS_MS = 10;

let engine: Engine;
let lastId = 0;
const byId = new Map<number, Handler>();

let announcedId = 0;
let announcedAt = 0;
let hasUncommittedCalls = false;

export function open(functions: Engine): void {
  engine = functions;
}

/**
 * Tells the sidecar what triggers a function, and on which line it was registered. Also gives the
 * number of its event.
 */
export function register(api: string, trigger: object, run: unknown): [Handler, number] {
  if (typeof run !== "function") {
    throw new TypeError(`${api}: handler: must be a function, got ${typeof run}`);
  }
  const [id, stack] = [nextId(), `${new Error().stack}`];
  const number = request({ kind: "register", api, handler: id, trigger, stack }) as number;
  return [add({ id, run } as Handler), number];
}

export function nextId(): number {
  return ++lastId;
}

export function hasRoom(): boolean {
  return byId.size < config.handlers;
}

/** Keeps a handler that the sidecar is told of. */
export function add<Added extends Handler>(handler: Added): Added {
  byId.set(handler.id, handler);
  return handler;
}

export function unregister(id: number): void {
  if (byId.delete(id)) outputView.setUint32(reserve(Outgoing.unregister, 4), id, true);
}

/** Drops a handler that the sidecar has already dropped. */
export function forget(id: number): void {
  byId.delete(id);
}

export function withId(id: number): Handler {
  return byId.get(id)!;
}

/** Starts a dispatch in which the sidecar expects the handler `firstId` to run first. Gives the time. */
export function begin(firstId: number): number {
  announcedId = firstId;
  hasUncommittedCalls = false;
  return announcedAt = stopwatch.start();
}

/** Records that the running handler has made a call. */
export function markCall(): void {
  hasUncommittedCalls = true;
}

/** Runs a handler and the microtasks that it queues. */
export function invoke({ id, run }: Handler, argument?: unknown): void {
  const mustAnnounce = id !== announcedId || stopwatch.times.lastMs - announcedAt > PROGRESS_MS;
  // The frame also commits the calls of the previous handler.
  if (mustAnnounce || hasUncommittedCalls) {
    outputView.setUint32(reserve(Outgoing.enter, 4), id, true);
    hasUncommittedCalls = false;
  }
  if (mustAnnounce) {
    announcedId = id;
    announcedAt = stopwatch.times.lastMs;
    flush();
  }
  run(argument as never);
  engine.drain();
  stopwatch.endRun(id);
}

/** Runs `setup`, which is no handler and stays out of their times. */
export function runSetup(setup: () => unknown): void {
  setup();
  engine.drain();
}

/** Ends the dispatch. */
export function done(): void {
  stopwatch.queueReport();
  flush();
}

/** Reports what the mod threw and exits. */
export function fail(thrown: unknown): never {
  let account = { message: "a value that cannot be shown", stack: "" };
  try {
    const isPlain = typeof thrown === "object" && !(thrown instanceof Error);
    const message = isPlain ? JSON.stringify(thrown) : thrown;
    const stack = thrown instanceof Error ? thrown.stack : "";
    account = { message: String(message).slice(0, 4096), stack: String(stack).slice(-8192) };
  } catch {
    // Its getters throw too.
  }
  try {
    sendText(
      Outgoing.thrown,
      toJson({ ...account, unhandledEventCount: engine.countUnhandledEvents() }),
    );
  } finally {
    engine.exit(1);
  }
  throw thrown;
}
