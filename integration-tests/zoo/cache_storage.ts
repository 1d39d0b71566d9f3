// Tries to write to disk through the cache API.

import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => {
      caches.open("stash"); // blamed
    });
  },
});
