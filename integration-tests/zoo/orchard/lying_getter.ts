// Shows a legal kind once, and an illegal one from then on.

import { barn } from "@outrigger/game";
import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("frost.came", () => {
      let reads = 0;
      const fruit = {
        get kind(): string {
          return reads++ === 0 ? "apple" : "<b>";
        },
      };
      for (let turn = 0; turn < 2; turn++) barn.count(fruit); // blamed
    });
  },
});
