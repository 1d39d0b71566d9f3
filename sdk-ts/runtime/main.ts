// The worker: runs one dispatch for each frame that the sidecar sends, until the pipe closes.
//
// This is the only module that touches the engine. It hands out single functions, and removes
// the `Deno` global before any mod code runs.

import { install } from "../src/bridge.ts";
// Loaded here, since a mod may read only its bundle.
import "../src/game_calls.ts";
import "../src/mod.ts";
import "../src/wasm.ts";
import { ask, call, post } from "./calls.ts";
import * as clock from "./clock.ts";
import { countUnhandledEvents } from "./events.ts";
import { readGameTime } from "./game_clock.ts";
import { restrictGlobals } from "./globals.ts";
import * as handlers from "./handlers.ts";
import { serveInspected } from "./inspected.ts";
import "./kits/rhythm.ts";
import * as pipe from "./pipe.ts";
import { read } from "./reads.ts";
import * as stopwatch from "./stopwatch.ts";
import { gameTimers } from "./timers.ts";
import { finishDispatch, refuseLateImport, startDispatch } from "./dispatch.ts";

/** Engine functions with no public equivalent. */
interface Internals {
  Console: new (print: (text: string, level: number) => void) => Console;
  core: {
    read(resource: number, into: Uint8Array): Promise<number>;
    readSync(resource: number, into: Uint8Array): number;
    writeSync(resource: number, bytes: Uint8Array): number;
    encode(text: string): Uint8Array;
    decode(bytes: Uint8Array): string;
    /** Drains the microtasks and reports unhandled rejections. */
    runNextTicks(): void;
    eventLoopHasMoreWork(): boolean;
    setUnhandledPromiseRejectionHandler(handler: (promise: unknown, reason: unknown) => void): void;
  };
}

const { args, exit, permissions, internal } = Deno as typeof Deno & { internal: symbol };
const { core, Console } = (Deno as unknown as Record<symbol, Internals>)[internal];
const { readSync, writeSync, encode, decode, runNextTicks, eventLoopHasMoreWork } = core;

const now = performance.now.bind(performance);

function readInput(into: Uint8Array): number {
  try {
    return readSync(0, into) || exit(0);
  } catch (error) {
    // A signal that the engine handles is no fault of the mod's.
    if ((error as Error).name === "Interrupted") return 0;
    throw error;
  }
}

pipe.open({
  read: readInput,
  write: (bytes) => writeSync(1, bytes),
  encode,
  decode,
});
handlers.open({ drain: runNextTicks, exit, countUnhandledEvents });
clock.open(now);
stopwatch.open(now);
install({ call, post, ask, read, readGameTime, ...gameTimers });
core.setUnhandledPromiseRejectionHandler((_promise, reason) => handlers.fail(reason));

/** The specifier must stay a plain variable: Deno skips its permission check for literal parts. */
async function load(specifier: string): Promise<unknown> {
  const module = await import(specifier);
  permissions.revokeSync({ name: "read" });
  return module;
}

// Reading the pipe blocks, which is the fastest way to wait. Only an `import()` needs the event
// loop, so a dispatch that started one returns to it and ends here, once the loop has run dry.
globalThis.addEventListener("beforeunload", (event) => {
  event.preventDefault();
  try {
    do {
      finishDispatch();
      startDispatch(load);
    } while (!eventLoopHasMoreWork());
    refuseLateImport();
  } catch (error) {
    handlers.fail(error);
  }
});

if (args.length > 0) {
  const readAsync = (into: Uint8Array): Promise<number> => core.read(0, into);
  serveInspected({ read: readAsync, setTimeout, now, load }, args[0] === "break").then(
    () => exit(0),
    handlers.fail,
  );
}

restrictGlobals(new Console(pipe.log));
