// Never returns from a hook.

import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("frost.came", () => {
      ctx.answer("market.price", () => { // blamed
        while (true);
      });
    });
  },
});
