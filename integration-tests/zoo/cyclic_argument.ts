// Passes a list that holds itself.

import { defineMod, storage } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => {
      const cycle: unknown[] = [];
      cycle.push(cycle);
      storage.set("key", cycle); // blamed
    });
  },
});
