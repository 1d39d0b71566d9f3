import { defineMod, tabs } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    tabs.register({
      id: "main",
      title: `Hello from ${ctx.id}`,
      order: 0,
      panels: [{ kind: "text", text: "It runs." }],
    });
  },
});
