// Shows a column of its neighbour's rating.

import { defineMod, tabs } from "@outrigger/sdk";

export default defineMod({
  setup(): void {
    const source = { kind: "column", rating: "private", column: "secret" } as const;
    const panel = { kind: "metrics", title: "Loot", fields: [{ label: "Loot", source }] };
    tabs.register({ id: "loot", title: "Loot", order: 0, panels: [panel] } as never); // blamed
  },
});
