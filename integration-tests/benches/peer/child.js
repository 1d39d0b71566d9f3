// One mod's process.

import process from "node:process";
import { loadMod } from "./mod.js";

process.on("message", await loadMod(process.argv[2], (message) => process.send(message)));
