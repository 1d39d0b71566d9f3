// Never returns from a handler.

import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => { // blamed
      while (true);
    });
  },
});
