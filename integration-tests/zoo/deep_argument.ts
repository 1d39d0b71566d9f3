// Passes lists nested deeply enough to overflow a careless parser.

import { defineMod, storage } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => {
      let nested: unknown = 0;
      for (let depth = 0; depth < 1000; depth++) nested = [nested];
      storage.set("key", nested); // blamed
    });
  },
});
