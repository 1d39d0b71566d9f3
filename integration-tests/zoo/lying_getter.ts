// Shows a legal limit once, and an illegal one from then on.

import { defineMod, leaderboard } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => {
      let reads = 0;
      const query = {
        chartId: 1,
        get limit(): number {
          return reads++ === 0 ? 1 : 1000;
        },
      };
      ctx.on("leaderboard.result", ({ entries }) => {
        if (entries.length === 1) leaderboard.query(query); // blamed
      });
      leaderboard.query(query);
    });
  },
});
