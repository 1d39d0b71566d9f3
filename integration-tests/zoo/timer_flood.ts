// Starts timers without end.

import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => {
      while (true) setInterval(() => {}, 60_000); // blamed
    });
  },
});
