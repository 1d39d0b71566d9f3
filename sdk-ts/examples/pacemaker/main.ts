// Compares each hit with the same note of the player's own best play.

import {
  coalesce,
  defineMod,
  type Hit,
  leaderboard,
  type LeaderboardEntry,
  library,
  type PlayStart,
  type Point,
  stage,
  tabs,
  values,
} from "@outrigger/sdk";

const PAGE = 100;
/** Bounds the work on a very long ranking. */
const DEEPEST_RANK = 2000;
const MOST_POINTS = 500;

export default defineMod({
  setup(ctx): void {
    tabs.register({
      id: "pace",
      title: "Pace",
      icon: "flame",
      order: 25,
      panels: [{
        kind: "plot",
        title: "Your latest play of this chart against your previous best",
        style: "line",
        x: { label: "Time", scale: "duration" },
        y: { label: "Lead", unit: "%" },
        series: [{ label: "Lead in accuracy", value: "leads" }],
      }],
    });

    const getPlayer = (): string | undefined => ctx.latest("settings.changed")?.playerName;
    const getChartId = (): number | undefined => ctx.latest("chart.selected")?.chartId;

    let race = { best: [] as Hit[], hitCount: 0 };
    ctx.on("play.start", async (play) => {
      const started = race = { best: [] as Hit[], hitCount: 0 };
      stage.draw([]);
      if (play.bot || play.modified || play.resumed || play.playerName !== getPlayer()) return;
      started.best = await readBestHits(play).catch(() => []);
    });
    ctx.on("events.dropped", ({ count }) => race.hitCount += count);
    ctx.on("game.hit", ({ accuracy }) => {
      const rival = race.best[race.hitCount++];
      if (!rival) return;
      const lead = accuracy - rival.accuracy;
      const [sign, color] = lead < 0 ? ["−", "#ff6b7a"] : ["+", "#7be08a"];
      const text = `${sign}${Math.abs(lead).toFixed(2)}%`;
      stage.draw([{ kind: "text", x: 0.5, y: 0.18, size: 0.026, text, color }]);
    });

    // The plot is read from the library, so it follows the selection, imports and removals.
    const refresh = coalesce(async () => {
      const chartId = getChartId();
      values.set("leads", chartId ? await readLeads(chartId, getPlayer()).catch(() => []) : []);
    });
    ctx.on("chart.selected", refresh);
    ctx.on("chart.cleared", refresh);
    ctx.on("settings.changed", refresh);
    ctx.on("library.changed", ({ chartIds }) => chartIds.includes(getChartId() ?? 0) && refresh());
  },
});

/** The player's unmodified plays of a chart, best first. */
async function* readPlays(
  chartId: number,
  playerName?: string | null,
): AsyncGenerator<LeaderboardEntry> {
  for (let offset = 0; offset < DEEPEST_RANK; offset += PAGE) {
    const { entries } = await leaderboard.read({ chartId, limit: PAGE, offset });
    yield* entries.filter((entry) => entry.playerName === playerName && !entry.modified);
    if (entries.length < PAGE) return;
  }
}

/** The hits of this player's best play of the same notes at the same rate. */
async function readBestHits({ chartId, rate, playerName }: PlayStart): Promise<Hit[]> {
  for await (const play of readPlays(chartId, playerName)) {
    if (play.rate === rate) return (await library.hits({ replayId: play.replayId })).hits;
  }
  return [];
}

/** The lead of the player's latest play over their best other play at the same rate. */
async function readLeads(chartId: number, playerName?: string): Promise<Point[]> {
  const plays = await Array.fromAsync(readPlays(chartId, playerName));
  const [latest] = plays.toSorted((a, b) => b.playedAtMs - a.playedAtMs);
  const best = plays.find((play) => play !== latest && play.rate === latest.rate);
  if (!best) return [];
  const { hits } = await library.hits({ replayId: latest.replayId });
  const { hits: bestHits } = await library.hits({ replayId: best.replayId });
  const step = Math.ceil(hits.length / MOST_POINTS);
  return hits.flatMap(({ timeMs, accuracy }, index) =>
    index % step === 0 && bestHits[index]
      ? [{ x: timeMs, y: accuracy - bestHits[index].accuracy }]
      : []
  );
}
