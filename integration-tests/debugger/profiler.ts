// A debugger that records a CPU profile until a file exists, and prints one function's sample count.

import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { findTarget } from "./target.ts";

interface Profile {
  nodes: { hitCount: number; callFrame: { functionName: string } }[];
}

const [address, functionName, stopFile] = Deno.args;
const socket = new WebSocket(await findTarget(address));

function call(method: string): Promise<{ profile: Profile }> {
  socket.send(JSON.stringify({ id: 1, method }));
  return new Promise((resolve) => {
    socket.onmessage = ({ data }) => {
      const { id, result } = JSON.parse(data);
      if (id) resolve(result);
    };
  });
}

await new Promise((resolve) => socket.onopen = resolve);
await call("Profiler.enable");
await call("Profiler.start");
console.error("profiler started");
while (!existsSync(stopFile)) await sleep(20);
const { profile } = await call("Profiler.stop");
const nodes = profile.nodes.filter((node) => node.callFrame.functionName === functionName);
console.log(`${nodes.reduce((sum, node) => sum + node.hitCount, 0)}`);
Deno.exit(0);
