#!/usr/bin/env node
// The peer without its isolation: every mod runs in the sidecar's own process.

import process from "node:process";
import { loadMod } from "./mod.js";
import { serve } from "./sidecar.js";

serve((file, onMessage) => {
  const worker = { pid: process.pid, deliver: () => {} };
  loadMod(file, onMessage).then((deliver) => worker.deliver = deliver);
  return worker;
});
