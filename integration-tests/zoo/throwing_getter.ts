// Throws while its argument is being read.

import { defineMod, leaderboard } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => {
      leaderboard.query({
        get chartId(): number {
          throw new Error("the getter threw"); // blamed
        },
      });
    });
  },
});
