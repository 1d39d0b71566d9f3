// Rejects a promise that nobody awaits.

import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => {
      Promise.resolve().then(() => {
        throw new Error("nobody caught this"); // blamed
      });
    });
  },
});
