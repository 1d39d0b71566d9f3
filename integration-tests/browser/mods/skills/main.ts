// deno-fmt-ignore-file
// deno-lint-ignore-file explicit-function-return-type
import { defineMod, leaderboard, ratings, tabs } from "@outrigger/sdk";

export default defineMod({
  setup(ctx) {
    ratings.register({ id: "peak", name: "Peak", columns: [{ id: "overall", label: "Overall" }],
      compute: (chart) => ({ overall: chart.notes.length / 100 }) });
    tabs.register({ id: "skills", title: "Skills", icon: "gauge", order: 10, panels: [
      { kind: "metrics", title: "Rating", fields: [
        { label: "Overall", source: { kind: "column", rating: "peak", column: "overall" }, decimals: 2 },
        { label: "Plays", source: { kind: "leaderboard", stat: "plays" }, decimals: 0 } ] },
      { kind: "leaderboard", title: "Best plays", limit: 5 },
      { kind: "text", title: "Note", text: "Rated at rate 1.0." } ] });
    ctx.on("chart.selected", ({ chartId }) => leaderboard.query({ chartId, limit: 20 }));
    ctx.on("leaderboard.result", (result) => console.log(result.total, result.entries[0]?.accuracy));
  },
});
