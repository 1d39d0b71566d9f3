// Asks the game's own calculator what the play is worth so far, and so ends at the ranking's value.

import { coalesce, defineMod, metron, stage, tabs, values } from "@outrigger/sdk";

interface Play {
  chartId: number;
  rate: number;
  tiers: number[];
  accuracy: number;
}

export default defineMod({
  setup(ctx): void {
    tabs.extend({
      tab: "info",
      slot: "bottom",
      order: 10,
      panels: [{
        kind: "metrics",
        title: "Live performance",
        fields: [{ label: "Latest play", source: { kind: "value", key: "worth" }, decimals: 0 }],
      }],
    });

    let play: Play | undefined;
    let unit = "";

    function show(worth: number | null): void {
      values.set("worth", worth);
      const text = `${Math.round(worth ?? 0)} ${unit}`;
      stage.draw(worth === null ? [] : [{ kind: "text", x: 0.5, y: 0.06, size: 0.034, text }]);
    }

    /** One query at a time: hits that come meanwhile share the next. */
    const refresh = coalesce(async () => {
      const asked = play;
      if (!asked) return;
      const worth = await metron.score(asked).catch(() => null);
      unit = worth?.unit ?? unit;
      if (play === asked) show(worth && worth.performance);
    });

    ctx.on("play.start", ({ chartId, rate, windows, resumed }) => {
      // A play that began earlier has hits that this mod never counted.
      play = resumed ? undefined : { chartId, rate, tiers: windows.map(() => 0), accuracy: 100 };
      show(null);
    });
    ctx.on("game.hit", ({ tier, accuracy }) => {
      if (!play) return;
      play.tiers[tier]++;
      play.accuracy = accuracy;
      refresh();
    });
    ctx.on("play.end", ({ performance }) => {
      play = undefined;
      show(performance);
    });
    // The panel is in the selected chart's Info, so it must not show another chart's play.
    let playedChartId: number | undefined;
    ctx.on("play.start", ({ chartId }) => playedChartId = chartId);
    ctx.on("chart.selected", ({ chartId }) => chartId === playedChartId || show(null));
    ctx.on("chart.cleared", () => show(null));
  },
});
