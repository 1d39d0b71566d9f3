// Makes legal calls without pause.

import { defineMod, values } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => { // blamed
      for (let count = 0;; count++) values.set("count", count);
    });
  },
});
