// A table that can be clicked, and plots of the hits of a past play.

import {
  coalesce,
  defineMod,
  type Hit,
  leaderboard,
  type LeaderboardEntry,
  library,
  tabs,
  values,
} from "@outrigger/sdk";

const MOST_POINTS = 20_000;
const PAGE = 100;
/** The greatest `offset` that `leaderboard.read` accepts. */
const MAX_OFFSET = 100_000;
const OFFSET_AXIS = { label: "Offset", unit: "ms" };

export default defineMod({
  setup(ctx): void {
    tabs.register({
      id: "analysis",
      title: "Analysis",
      icon: "target",
      order: 15,
      panels: [{
        kind: "metrics",
        title: "Analysed play",
        fields: [
          { label: "Play", source: { kind: "value", key: "play" } },
          { label: "Mean offset, ms", source: { kind: "value", key: "mean" }, decimals: 1 },
        ],
      }, {
        kind: "plot",
        title: "Offsets over time",
        style: "scatter",
        x: { label: "Time", scale: "duration" },
        y: OFFSET_AXIS,
        series: [{ label: "Hits", value: "timeline" }],
      }, {
        kind: "plot",
        title: "Early and late",
        style: "histogram",
        x: OFFSET_AXIS,
        binWidth: 4,
        series: [{ label: "Hits", value: "offsets" }],
      }, {
        kind: "table",
        title: "By column",
        value: "columns",
        columns: [
          { label: "Column" },
          { label: "Hits" },
          { label: "Misses" },
          { label: "Mean offset", unit: "ms", decimals: 1 },
        ],
      }, {
        kind: "table",
        title: "Choose a play",
        value: "plays",
        action: "analyse",
        empty: "This chart has no play yet.",
        columns: [{ label: "Play" }, { label: "Accuracy", unit: "%", decimals: 2 }],
      }, {
        kind: "buttons",
        title: "More of the ranking",
        buttons: [
          { id: "first", label: "First" },
          { id: "previous", label: "Previous" },
          { id: "next", label: "Next" },
          { id: "last", label: "Last" },
        ],
      }],
    });

    let page = { lastOffset: 0, entries: [] as LeaderboardEntry[] };
    let offsetToRead = 0;
    /** The play that the player clicked. Without one, the first on the page is analysed. */
    let chosen: LeaderboardEntry | undefined;
    const getChartId = (): number | undefined => ctx.latest("chart.selected")?.chartId;

    async function readPage(): Promise<typeof page> {
      const [chartId, offset] = [getChartId(), offsetToRead];
      if (!chartId) return { lastOffset: 0, entries: [] };
      const { total, entries } = await leaderboard.read({ chartId, limit: PAGE, offset });
      const lastOffset = Math.min(MAX_OFFSET, Math.floor(Math.max(0, total - 1) / PAGE) * PAGE);
      if (offset <= lastOffset) return { lastOffset, entries };
      offsetToRead = lastOffset;
      return readPage();
    }

    const refresh: () => Promise<void> = coalesce(async () => {
      page = await readPage();
      const play = chosen ?? page.entries.at(0);
      // It rejects if the play was removed.
      const read = play && await library.hits({ replayId: play.replayId }).catch(() => undefined);
      if (chosen && chosen === play && !read) {
        chosen = undefined;
        return refresh();
      }
      const listed = page.entries.find(({ replayId }) => replayId === play?.replayId);
      values.set("play", play ? formatName(play, listed?.rank) : null);
      values.set(
        "plays",
        page.entries.map((entry) => ({
          id: entry.replayId,
          cells: [formatName(entry, entry.rank), entry.accuracy],
          selected: entry === listed,
        })),
      );
      show(read?.hits ?? []);
    });

    let shownChartId: number | undefined;
    for (const event of ["chart.selected", "chart.cleared"] as const) {
      ctx.on(event, () => {
        // A change of rate selects the same chart again.
        if (shownChartId !== getChartId()) [chosen, offsetToRead] = [undefined, 0];
        shownChartId = getChartId();
        refresh();
      });
    }
    ctx.on("settings.changed", refresh);
    ctx.on("library.changed", ({ chartIds }) => chartIds.includes(getChartId() ?? 0) && refresh());
    ctx.on("ui.action", ({ id, row }) => {
      const [previous, next] = [offsetToRead - PAGE, offsetToRead + PAGE];
      const target = { first: 0, previous, next, last: page.lastOffset }[id];
      if (target === undefined) chosen = page.entries.find(({ replayId }) => replayId === row);
      else offsetToRead = Math.max(0, Math.min(target, page.lastOffset));
      refresh();
    });
  },
});

/** The rank is known only for a play on the current page. */
function formatName({ playerName }: LeaderboardEntry, rank?: number): string {
  return [...`${rank ? `#${rank} ` : ""}${playerName ?? "unknown"}`].slice(0, 64).join("");
}

function show(hits: Hit[]): void {
  const step = Math.ceil(hits.length / MOST_POINTS);
  const plotted = hits.filter((hit, index) => hit.offsetMs !== null && index % step === 0);
  values.set("timeline", plotted.map((hit) => ({ x: hit.timeMs, y: hit.offsetMs! })));
  values.set("offsets", plotted.map((hit) => hit.offsetMs!));
  values.set("mean", meanOffset(hits));

  const columns = [...Map.groupBy(hits, (hit) => hit.column)].sort(([a], [b]) => a - b);
  values.set(
    "columns",
    columns.map(([column, own]) => {
      const misses = own.filter((hit) => hit.offsetMs === null).length;
      return { cells: [column + 1, own.length - misses, misses, meanOffset(own) ?? "–"] };
    }),
  );
}

function meanOffset(hits: Hit[]): number | null {
  const offsets = hits.flatMap((hit) => hit.offsetMs ?? []);
  return offsets.length > 0 ? offsets.reduce((sum, ms) => sum + ms) / offsets.length : null;
}
