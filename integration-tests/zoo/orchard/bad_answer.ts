// Bids more than the contract allows.

import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("frost.came", () => ctx.answer("market.price", () => ({ value: 1e9 })));
  },
});
