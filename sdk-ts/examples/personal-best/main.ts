// Reads a whole ranking page by page, and shows the result through live values.

import {
  coalesce,
  defineMod,
  type Field,
  leaderboard,
  type LeaderboardEntry,
  tabs,
  values,
} from "@outrigger/sdk";

const PAGE = 100;
/** Bounds the work on a very long ranking. */
const DEEPEST_RANK = 2000;

const live = (key: string, label: string, decimals = 2): Field => ({
  label,
  source: { kind: "value", key },
  decimals,
});

/** A live text holds 64 characters at most. */
const shorten = (text: string): string => [...text].slice(0, 64).join("");

export default defineMod({
  setup(ctx): void {
    const summary = {
      kind: "metrics",
      title: "Personal best",
      fields: [
        live("player", "Player"),
        live("best", "Accuracy %"),
        live("rank", "Rank", 0),
        live("rival", "Next to beat"),
      ],
    } as const;
    tabs.extend({ tab: "leaderboard", slot: "top", order: 10, panels: [summary] });
    tabs.register({
      id: "progress",
      title: "Progress",
      icon: "trophy",
      order: 20,
      panels: [summary, {
        kind: "timeline",
        title: "Distance from 100%, from your first play to your last",
        series: [live("plays", "Each play"), live("records", "Best so far")],
      }],
    });

    const getChartId = (): number | undefined => ctx.latest("chart.selected")?.chartId;
    const refresh = coalesce(async () => {
      const chartId = getChartId();
      const ranking: LeaderboardEntry[] = [];
      for (
        let offset = 0;
        chartId && offset === ranking.length && offset < DEEPEST_RANK;
        offset += PAGE
      ) {
        ranking.push(...(await leaderboard.read({ chartId, limit: PAGE, offset })).entries);
        if (chartId !== getChartId()) return;
      }
      show(ranking, ctx.latest("settings.changed")?.playerName ?? "", chartId !== undefined);
    });

    ctx.on("chart.selected", refresh);
    ctx.on("chart.cleared", refresh);
    ctx.on("settings.changed", refresh);
    ctx.on("library.changed", ({ chartIds }) => chartIds.includes(getChartId() ?? 0) && refresh());
  },
});

function show(ranking: LeaderboardEntry[], player: string, hasChart: boolean): void {
  const mine = ranking.filter((play) => play.playerName === player);
  const best = mine.at(0);
  const rival = best && ranking[best.rank - 2];
  values.set("player", shorten(player));
  values.set("best", best?.accuracy ?? (hasChart ? "No play yet" : "–"));
  values.set("rank", best?.rank ?? "–");
  values.set("rival", rival ? shorten(rival.playerName ?? "unknown") : "–");

  const history = mine.toSorted((a, b) => a.playedAtMs - b.playedAtMs).slice(-512);
  const distances = history.map((play) => 100 - play.accuracy);
  let record = Infinity;
  values.set("plays", distances);
  values.set("records", distances.map((distance) => record = Math.min(record, distance)));
}
