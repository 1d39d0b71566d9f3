// Game time, as a linear function of the worker's elapsed time that the sidecar defines.

import { readElapsedMs } from "./clock.ts";
import { request } from "./pipe.ts";

/** Both times when the scale last changed, and that scale. */
interface Mapping {
  readonly elapsedMs: number;
  readonly gameMs: number;
  readonly scale: number;
}

let mapping: Mapping | undefined;
let retainedVersion = 0;

/** The time scale is part of the retained state. */
export function setRetainedVersion(version: number): void {
  if (version !== retainedVersion) mapping = undefined;
  retainedVersion = version;
}

export function readGameTime(): number {
  const { elapsedMs, gameMs, scale } = mapping ??= request({ kind: "gameClock" }) as Mapping;
  return gameMs + (readElapsedMs() - elapsedMs) * scale;
}
