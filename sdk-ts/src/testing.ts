/**
 * Helpers for a mod's `*.test.ts` files, which `outrigger test` runs.
 *
 * The mod runs in a real worker and its calls pass the game's validators. The test plays the
 * game's part. Every helper is synchronous, and time stands still until the test advances it.
 *
 * @module
 */

import { TestedMod } from "./kits/rhythm_testing.ts";
import { suite } from "./suite.ts";
import type { Start } from "./tested_mod.ts";

export * from "./assertions.ts";
export type { TestChart } from "./test_chart.ts";
export type { ContentConflict, Sparse, Start } from "./tested_mod.ts";
export type { FakeServices } from "./tested_services.ts";
export type { TestedMod };

/** Declares a test. It fails if `run` throws or rejects. */
export function test(name: string, run: () => unknown): void {
  if (typeof name !== "string" || typeof run !== "function") {
    throw new TypeError("test: takes a name and a function");
  }
  suite.tests.push({ name, run });
}

/** Starts the mod afresh and runs its `setup`. It ends with the test. */
export function startMod(start: Start = {}): TestedMod {
  return new TestedMod(start);
}
