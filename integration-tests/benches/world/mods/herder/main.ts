// Answers each list of entities with a move for each, and stacks two damage rules.

import { entities } from "@outrigger/game";
import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("entities.moved", (world) => {
      entities.move({ moves: world.entities.map(({ id, x, y }) => ({ id, x: x + 1, y: y - 1 })) });
    });
    ctx.rule(
      "damage.taken",
      (hit, { factor }) => ({ amount: hit.kind === "fire" ? hit.amount * factor : hit.amount }),
      { factor: 2 },
    );
    ctx.rule("damage.taken", (hit) => ({ amount: hit.amount + 5 }));
  },
});
