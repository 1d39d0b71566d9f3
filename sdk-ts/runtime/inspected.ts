// The worker's loop under a debugger, which is heard only while the event loop runs.

import * as pipe from "./pipe.ts";
import { finishDispatch, loading, startDispatch } from "./dispatch.ts";

interface Engine {
  read(into: Uint8Array): Promise<number>;
  setTimeout(callback: () => void, delayMs?: number): unknown;
  now(): number;
  load(specifier: string): Promise<unknown>;
}

const PAUSE_TRIES = 200;
const PAUSE_RETRY_MS = 10;
/** No debugger can resume sooner. */
const SHORTEST_PAUSE_MS = 0.1;

/** Runs dispatches until the pipe closes. */
export async function serveInspected(engine: Engine, breaksBeforeSetup: boolean): Promise<void> {
  const { read, setTimeout, load } = engine;
  finishDispatch();
  while (await pipe.awaitFrame(read)) {
    // In a task of its own, since a microtask cannot drain the others.
    await new Promise((resolve) => setTimeout(() => resolve(Promise.try(startDispatch, load))));
    await loading;
    if (breaksBeforeSetup) await pause(engine);
    breaksBeforeSetup = false;
    finishDispatch();
  }
}

/** Deno does not wait for a debugger that connects as it starts, so that one may not be ready. */
async function pause({ now, setTimeout }: Engine): Promise<void> {
  for (let tries = 0; tries < PAUSE_TRIES; tries++) {
    const start = now();
    // Your mod is loaded, and its setup has not run. Set breakpoints in its files, then resume.
    // deno-lint-ignore no-debugger
    debugger;
    if (now() - start > SHORTEST_PAUSE_MS) return;
    await new Promise<void>((resolve) => setTimeout(resolve, PAUSE_RETRY_MS));
  }
}
