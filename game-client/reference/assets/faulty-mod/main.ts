import { defineMod, tabs } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    const text = "Start a play, and this tab vanishes when its mod is stopped.";
    tabs.register({ id: "doomed", title: "Doomed", order: 900, panels: [{ kind: "text", text }] });
    ctx.on("game.hit", () => {
      while (true) Math.random();
    });
  },
});
