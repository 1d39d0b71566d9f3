// Passes far more than one call may carry.

import { defineMod, storage } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => {
      storage.set("key", "x".repeat(8 << 20)); // blamed
    });
  },
});
