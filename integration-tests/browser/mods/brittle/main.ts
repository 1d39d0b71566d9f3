// Throws at the first hit that it hears of.

import { defineMod, tabs } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    const panels = [{ kind: "text", text: "Still here." } as const];
    tabs.register({ id: "tab", title: "Brittle", order: 1, panels });
    ctx.on("game.hit", () => {
      throw new Error("<b>snapped</b>");
    });
  },
});
