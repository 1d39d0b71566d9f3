// Tries to sleep without using the processor.

import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0); // blamed
    });
  },
});
