// Keeps each handler short, and never rests.

import { defineMod } from "@outrigger/sdk";

let total = 0;

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => {
      setInterval(() => {
        for (let turn = 0; turn < 200_000; turn++) total += Math.sin(turn + total);
      }, 0);
    });
  },
});
