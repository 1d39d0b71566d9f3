// Live values fed by hits, kept in storage so that a restart of the game loses no play.

import { defineMod, type Field, settings, storage, tabs, values } from "@outrigger/sdk";

interface Day {
  date: string;
  hits: number;
  misses: number;
  /** The accuracy of each finished play. */
  plays: number[];
}

const live = (key: string, label: string, decimals = 0): Field => ({
  label,
  source: { kind: "value", key },
  decimals,
});

export default defineMod({
  setup(ctx): void {
    settings.register({
      options: [
        { kind: "number", id: "goal", label: "Notes a day", default: 5000, min: 100, max: 100000 },
        { kind: "toggle", id: "playbacks", label: "Count replays that I watch", default: false },
      ],
    });
    tabs.register({
      id: "today",
      title: "Today",
      icon: "clock",
      order: 30,
      panels: [
        {
          kind: "metrics",
          title: "So far today",
          fields: [
            live("plays", "Plays"),
            live("hits", "Notes hit"),
            live("misses", "Misses"),
            live("accuracy", "Mean accuracy %", 2),
          ],
        },
        { kind: "bars", title: "Daily goal", max: 100, fields: [live("goal", "Reached, %")] },
        { kind: "timeline", title: "Play by play", max: 100, series: [live("trend", "Accuracy")] },
      ],
    });

    let day = current(storage.get<Day>("day"));
    let counting = false;
    show(day);

    ctx.on("play.start", ({ playback, bot }) => {
      counting = !bot && (!playback || settings.get<boolean>("playbacks"));
      day = current(day);
    });
    ctx.on("game.hit", ({ offsetMs }) => {
      if (!counting) return;
      if (offsetMs === null) return values.set("misses", ++day.misses);
      values.set("hits", ++day.hits);
      if (day.hits % 50 === 0) show(day);
    });
    ctx.on("play.end", ({ accuracy, abandoned }) => {
      if (!counting) return;
      if (!abandoned) day.plays.push(accuracy);
      storage.set("day", day);
      show(day);
    });
    ctx.on("settings.changed", () => show(day));
    // Turns the page soon after midnight.
    setInterval(() => show(day = current(day)), 60_000);
  },
});

/** `day` if it is still today, or else a new one. */
function current(day: Day | undefined): Day {
  const date = new Date().toDateString();
  return day?.date === date ? day : { date, hits: 0, misses: 0, plays: [] };
}

function show({ hits, misses, plays }: Day): void {
  values.set("plays", plays.length);
  values.set("hits", hits);
  values.set("misses", misses);
  values.set("accuracy", plays.length ? plays.reduce((a, b) => a + b) / plays.length : null);
  values.set("goal", 100 * hits / settings.get<number>("goal"));
  values.set("trend", plays.slice(-512));
}
