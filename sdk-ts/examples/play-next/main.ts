// Uses an npm package and a library mod, and selects the chart that the player clicks.

import { type ChartInfo, coalesce, defineMod, library, tabs, values } from "@outrigger/sdk";
import { level } from "mod:chart-math";
import { median } from "simple-statistics";

const PAGE = 100;
/** Bounds the work in a very large library. */
const MOST_CHARTS = 20_000;
const SHOWN = 8;
/** How hard a suggestion is, beside what the player has played lately. */
const AIMS: Record<string, number> = { easier: 0.8, usual: 1.05, harder: 1.3 };

export default defineMod({
  setup(ctx): void {
    tabs.register({
      id: "next",
      title: "Play next",
      icon: "music",
      order: 50,
      panels: [{
        kind: "buttons",
        title: "Aim",
        buttons: [
          { id: "easier", label: "Warm up" },
          { id: "usual", label: "My level" },
          { id: "harder", label: "A challenge" },
        ],
      }, {
        kind: "table",
        title: "Suggestions",
        value: "charts",
        action: "select",
        empty: "Import some charts first.",
        columns: [{ label: "Chart" }, { label: "Keys" }, { label: "Level", decimals: 1 }],
      }],
    });

    let charts: Promise<ChartInfo[]> | undefined;
    let aim = AIMS.usual;

    async function suggest(): Promise<void> {
      const all = await (charts ??= readCharts());
      const player = ctx.latest("settings.changed")?.playerName;
      const { plays } = await library.plays({ player, limit: 20 });
      const recent = new Set(plays.map((play) => play.chartId));
      const played = all.filter((chart) => recent.has(chart.chartId));
      const known = played.length > 0 ? played : all;
      const target = known.length > 0 ? aim * median(known.map(level)) : 0;
      // A chart that was played lately comes only when there are too few others.
      const distance = (chart: ChartInfo): number =>
        Math.abs(level(chart) - target) + (recent.has(chart.chartId) ? 1000 : 0);
      const nearest = all.toSorted((a, b) => distance(a) - distance(b)).slice(0, SHOWN);
      values.set(
        "charts",
        nearest.map((chart) => {
          const name = [...`${chart.title} [${chart.difficulty}]`].slice(0, 64).join("");
          return { id: chart.chartId, cells: [name, chart.keys, level(chart)] };
        }),
      );
    }

    const refresh = coalesce(() =>
      suggest().catch((error) => {
        charts = undefined;
        console.warn(error.message);
      })
    );

    ctx.on("settings.changed", refresh);
    ctx.on("library.changed", ({ kind }) => {
      if (kind === "chartsAdded" || kind === "chartsRemoved") charts = undefined;
      refresh();
    });
    ctx.on("ui.action", ({ id, row }) => {
      if (id === "select") return library.select({ chartId: Number(row) });
      aim = AIMS[id];
      refresh();
    });
  },
});

async function readCharts(): Promise<ChartInfo[]> {
  const all: ChartInfo[] = [];
  for (let total = 1; all.length < Math.min(total, MOST_CHARTS);) {
    const page = await library.charts({ limit: PAGE, offset: all.length });
    all.push(...page.charts);
    total = page.charts.length > 0 ? page.total : 0;
  }
  return all;
}
