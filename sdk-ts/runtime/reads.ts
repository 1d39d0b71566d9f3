// Reads from the sidecar. A mod that gets a store's values in the order of `keys()` receives them in
// batches, instead of waiting once for each.

import type { ReadRequest, Store } from "../src/bridge.ts";
import * as pipe from "./pipe.ts";

interface Scan {
  readonly store: Store;
  /** The keys that are still to be read, with the next one last. */
  readonly keys: string[];
  /** The values of the next keys, likewise. Each is returned once, so it is a fresh copy. */
  values: unknown[];
  /** Any other frame may be a write or the end of the dispatch, so it ends the scan. */
  frameCount: number;
}

let scan: Scan | undefined;

export function read(request: ReadRequest): unknown {
  if (scan?.frameCount !== pipe.frameCount || scan.keys.length === 0) scan = undefined;
  if (
    request.kind === "storedValue" && scan?.store === request.store &&
    scan.keys.at(-1) === request.key
  ) {
    if (scan.values.length === 0) {
      scan.values = (pipe.request({ ...request, kind: "storedValues" }) as unknown[]).reverse();
      scan.frameCount = pipe.frameCount;
    }
    scan.keys.pop();
    return [scan.values.pop()];
  }
  const reply = pipe.request(request);
  if (request.kind === "storedKeys") {
    const keys = (reply as string[]).toReversed();
    scan = { store: request.store, keys, values: [], frameCount: pipe.frameCount };
  }
  return reply;
}
