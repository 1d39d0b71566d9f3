// Throws while its argument is being read.

import { barn } from "@outrigger/game";
import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("frost.came", () => {
      barn.count({
        get kind(): string {
          throw new Error("the getter threw"); // blamed
        },
      });
    });
  },
});
