// The largest tables and the largest layer of text that the limits allow.

import { defineMod, type Panel, stage, tabs, values } from "@outrigger/sdk";

function createList<T>(length: number, createItem: (index: number) => T): T[] {
  return Array.from({ length }, (_, index) => createItem(index));
}

export default defineMod({
  setup(ctx): void {
    const columns = createList(12, (index) => ({ label: `Column ${index}` }));
    const table: Panel = {
      kind: "table",
      title: "Table",
      value: "rows",
      action: "choose",
      columns,
    };
    tabs.extend({ tab: "inventory", slot: "top", order: 0, panels: createList(4, () => table) });
    const cells = createList(12, () => "W".repeat(1024));
    values.set("rows", createList(100, (id) => ({ id, cells })));
    ctx.on("command.sent", ({ name }) => {
      if (name === "clear") return values.set("rows", null);
      const text = "W".repeat(64);
      stage.draw(createList(256, () => ({ kind: "text", x: 0.5, y: 1, size: 0.25, text })));
    });
  },
});
