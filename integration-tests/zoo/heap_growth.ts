// Keeps everything that it allocates on the heap.

import { defineMod } from "@outrigger/sdk";

const hoard: number[][] = [];

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => { // blamed
      while (true) hoard.push(new Array(100_000).fill(hoard.length + 0.5));
    });
  },
});
