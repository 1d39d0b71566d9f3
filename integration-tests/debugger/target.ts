// Finds a debuggable worker as Chrome does.

import { setTimeout as sleep } from "node:timers/promises";

/** Waits until `address` lists a target, and returns the URL of its WebSocket. */
export async function findTarget(address: string): Promise<string> {
  for (;; await sleep(50)) {
    const targets = await fetch(`http://${address}/json/list`).then((it) => it.json(), () => []);
    if (targets.length > 0) return targets[0].webSocketDebuggerUrl;
  }
}
