// Throws in a timer.

import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => {
      setTimeout(() => {
        throw new Error("broken in a timer"); // blamed
      }, 1);
    });
  },
});
