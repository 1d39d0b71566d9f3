// Asks without waiting for any answer.

import { barn } from "@outrigger/game";
import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("frost.came", () => {
      for (let count = 0; count < 300; count++) barn.count({ kind: "apple" }); // blamed
    });
  },
});
