// Reads the whole library, exports scores as CSV, and gives each of its texts in two languages.

import {
  coalesce,
  type CsvCell,
  defineMod,
  files,
  formatCsv,
  library,
  type Source,
  tabs,
  values,
} from "@outrigger/sdk";

const SHOWN = 20;
/** Each play counts for this share of the one above it, as in osu!. */
const DECAY = 0.95;

const live = (key: string): Source => ({ kind: "value", key });

/** Offers the player's best 100 plays. `formatCsv` keeps a title such as "=A1" from being a formula. */
async function exportScores(player: string | undefined): Promise<void> {
  const { plays } = await library.plays({ player, order: "performance", limit: 100 });
  const rows: CsvCell[][] = [["Title", "Difficulty", "Rate", "Accuracy", "Performance", "Date"]];
  for (const [chartId, chartPlays] of Map.groupBy(plays, (play) => play.chartId)) {
    const { title, difficulty } = await library.chart({ chartId });
    for (const { rate, accuracy, performance, playedAtMs } of chartPlays) {
      const date = new Date(playedAtMs).toISOString();
      rows.push([title, difficulty, rate, accuracy, performance, date]);
    }
  }
  files.offer({ name: "scores.csv", text: formatCsv(rows) });
}

export default defineMod({
  setup(ctx): void {
    tabs.register({
      id: "profile",
      title: { en: "Profile", fr: "Profil" },
      icon: "star",
      order: 40,
      panels: [{
        kind: "metrics",
        title: { en: "Over the whole library", fr: "Sur toute la bibliothèque" },
        fields: [
          { label: { en: "Player", fr: "Joueur" }, source: live("player") },
          { label: { en: "Plays", fr: "Parties" }, source: live("plays"), decimals: 0 },
          {
            label: { en: "Weighted total", fr: "Total pondéré" },
            source: live("total"),
            decimals: 0,
          },
        ],
      }, {
        kind: "table",
        title: { en: "Top plays", fr: "Meilleures parties" },
        value: "top",
        action: "open",
        empty: { en: "Play a chart, and it shows here.", fr: "Jouez un morceau pour le voir ici." },
        columns: [
          { label: { en: "Chart", fr: "Morceau" } },
          { label: { en: "Accuracy", fr: "Précision" }, unit: "%", decimals: 2 },
          { label: "Performance", decimals: 0 },
        ],
      }, {
        kind: "plot",
        title: { en: "Best 100 by date", fr: "Les 100 meilleures par date" },
        style: "scatter",
        x: { scale: "date" },
        y: { label: "Performance" },
        series: [{ label: { en: "Plays", fr: "Parties" }, value: "history" }],
      }, {
        kind: "buttons",
        buttons: [{ id: "export", label: { en: "Export as CSV", fr: "Exporter en CSV" } }],
      }],
    });

    async function showProfile(): Promise<void> {
      const player = ctx.latest("settings.changed")?.playerName;
      if (!player) return;
      const { total, plays } = await library.plays({ player, order: "performance", limit: 100 });
      const byChart = Map.groupBy(plays, (play) => play.chartId).values();
      const best = [...byChart].map(([first]) => first);
      const rows = [];
      for (const { chartId, accuracy, performance } of best.slice(0, SHOWN)) {
        const { title, difficulty } = await library.chart({ chartId });
        const name = [...`${title} [${difficulty}]`].slice(0, 64).join("");
        rows.push({ id: chartId, cells: [name, accuracy, performance ?? "–"] });
      }
      const weighted = best.map((play, place) => (play.performance ?? 0) * DECAY ** place);
      values.set("player", player);
      values.set("plays", total);
      values.set("total", weighted.reduce((sum, worth) => sum + worth, 0));
      values.set("top", rows);
      values.set(
        "history",
        plays.flatMap(({ playedAtMs: x, performance: y }) => y === null ? [] : [{ x, y }]),
      );
    }

    // A read rejects if its chart was removed meanwhile, and that removal starts the next run.
    const refresh = coalesce(() => showProfile().catch((error) => console.warn(error.message)));
    ctx.on("settings.changed", refresh);
    ctx.on("library.changed", refresh);
    ctx.on("ui.action", ({ id, row }) => {
      if (id === "open") return library.select({ chartId: Number(row) });
      const player = ctx.latest("settings.changed")?.playerName;
      return exportScores(player).catch((error) => console.warn(error.message));
    });
  },
});
