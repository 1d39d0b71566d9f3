// State that belongs to one saved game. The button shows that a fault loses none of it.

import { defineMod, save, tabs, values } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    tabs.extend({
      tab: "inventory",
      slot: "top",
      order: 0,
      panels: [
        {
          kind: "metrics",
          title: "This run",
          fields: [{ label: "Defeated", source: { kind: "value", key: "defeated" }, decimals: 0 }],
        },
        { kind: "buttons", buttons: [{ id: "throw", label: "Throw an error" }] },
      ],
    });
    const readCount = (): number => save.get<number>("defeated") ?? 0;
    values.set("defeated", readCount());

    ctx.on("enemy.defeated", () => {
      save.set("defeated", readCount() + 1);
      values.set("defeated", readCount());
    });
    ctx.on("ui.action", () => {
      throw new Error("the player asked for this error");
    });
  },
});
