// What the runtime does for a kit, beyond calls and events.

import * as handlers from "./handlers.ts";
import { request, requestBytes } from "./pipe.ts";

const copies = new Map<string, unknown>();
let dataVersion = 0;

export function setDataVersion(version: number): void {
  if (version !== dataVersion) copies.clear();
  dataVersion = version;
}

/** A copy of one part of the game's data. It is fetched when first read, and kept until that changes. */
export function copyOf<Part>(part: string, decode: (bytes: Uint8Array) => Part): Part {
  if (!copies.has(part)) copies.set(part, decode(requestBytes({ kind: "data", part })));
  return copies.get(part) as Part;
}

/** Has `work` run for each job of this name. What it returns goes to the game. */
export function takeJobs(api: string, job: string, work: (input: Uint8Array) => unknown): void {
  handlers.register(api, { job }, (input: Uint8Array) => {
    const value = work(input);
    request({ kind: "finish", value: value instanceof Promise ? "a promise" : value ?? null });
  });
}
