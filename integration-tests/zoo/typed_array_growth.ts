// Keeps memory that the engine's heap limit does not count.

import { defineMod } from "@outrigger/sdk";

const hoard: Uint8Array[] = [];

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => { // blamed
      while (true) hoard.push(new Uint8Array(4 << 20).fill(1));
    });
  },
});
