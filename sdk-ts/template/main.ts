import { coalesce, defineMod, leaderboard, tabs, values } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    // A mod declares what to show, and the game draws it.
    tabs.register({
      id: "leader",
      title: "Leader",
      icon: "trophy",
      order: 10,
      panels: [{
        kind: "metrics",
        title: "On this chart",
        fields: [
          { label: "Leader", source: { kind: "value", key: "leader" } },
          { label: "Plays", source: { kind: "leaderboard", stat: "plays" } },
        ],
      }],
    });

    // `coalesce` runs one read at a time, so the value shown last is always the current one.
    const refresh = coalesce(async () => {
      const chartId = ctx.latest("chart.selected")?.chartId;
      if (!chartId) return values.set("leader", null);
      const { entries } = await leaderboard.read({ chartId, limit: 1 });
      const leader = entries[0]?.playerName ?? "nobody";
      values.set("leader", leader);
      console.log(`${leader} leads on chart ${chartId}`);
    });
    ctx.on("chart.selected", refresh);
    ctx.on("chart.cleared", refresh);
    ctx.on("library.changed", refresh);
    // Another judgement can rank the plays in another order.
    ctx.on("settings.changed", ({ resumed }) => resumed || refresh());
  },
});
