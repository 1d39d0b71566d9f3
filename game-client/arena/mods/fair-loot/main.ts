// A hook, which makes a query before it answers.

import { inventory } from "@outrigger/game";
import { defineMod, settings, tabs, values } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    settings.register({
      options: [
        {
          kind: "number",
          id: "low",
          label: "Help at this many hearts",
          default: 2,
          min: 1,
          max: 4,
        },
      ],
    });
    tabs.extend({
      tab: "inventory",
      slot: "bottom",
      order: 10,
      panels: [{
        kind: "metrics",
        title: "From Fair Loot",
        fields: [
          { label: "Hearts", source: { kind: "value", key: "heart" }, decimals: 0 },
          { label: "Harpoons", source: { kind: "value", key: "harpoon" }, decimals: 0 },
        ],
      }],
    });

    const given = { heart: 0, harpoon: 0 };
    for (const kind in given) values.set(kind, 0);
    const give = (kind: keyof typeof given): { kind: typeof kind } => {
      values.set(kind, ++given[kind]);
      return { kind };
    };

    ctx.answer("loot.roll", async (enemy) => {
      const hearts = await inventory.count({ kind: "heart" });
      if (hearts.count <= settings.get<number>("low") && Math.random() < 0.3) return give("heart");
      // With no answer, the game's own rule holds.
      return enemy.health >= 60 && Math.random() < 0.08 ? give("harpoon") : null;
    });
  },
});
