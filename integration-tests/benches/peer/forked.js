#!/usr/bin/env node
// The peer: a Node sidecar with one forked child for each mod.

import { fork } from "node:child_process";
import { serve } from "./sidecar.js";

serve((file, onMessage, onExit) => {
  const child = fork(new URL("child.js", import.meta.url), [file]);
  child.on("message", onMessage).on("exit", onExit).on("error", () => {});
  return { pid: child.pid, deliver: (message) => child.send(message) };
});
