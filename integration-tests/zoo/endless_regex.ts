// Backtracks inside the engine, where no script runs.

import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => { // blamed
      /^(a+)+\1$/.test("a".repeat(64) + "!");
    });
  },
});
