// A second rule of the same name. It loads after Double Damage, so it sees that rule's result.

import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.rule("damage.dealt", (damage) => ({ amount: damage.amount + (damage.boss ? 15 : 5) }));
  },
});
