// Tries to write to disk through web storage.

import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => {
      localStorage.setItem("key", "value"); // blamed
    });
  },
});
