// Throws after it has declared a tab, which must never show.

import { defineMod, tabs } from "@outrigger/sdk";

export default defineMod({
  setup(): void {
    tabs.register({ id: "a", title: "A", order: 0, panels: [{ kind: "text", text: "A" }] });
    throw new Error("broken in setup"); // blamed
  },
});
