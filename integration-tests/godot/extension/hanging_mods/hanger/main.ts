// Never returns from its first hook.

import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.answer("market.haggle", () => {
      for (;;);
    });
  },
});
