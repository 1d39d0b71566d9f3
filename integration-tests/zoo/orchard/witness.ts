// The healthy neighbour. It counts gaps in the frames, and bids once the game has answered it.

import { barn } from "@outrigger/game";
import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    let gaps = 0;
    let lastFrame: number | undefined;
    ctx.on("soil.changed", ({ frame }) => {
      if (frame !== (lastFrame ?? frame - 1) + 1) gaps++;
      lastFrame = frame;
    });
    ctx.on("day.began", () => console.log("gaps", gaps));
    ctx.answer("market.price", (fruit) => barn.count(fruit).then(() => ({ value: 1 })));
  },
});
