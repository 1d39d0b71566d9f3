// Draws on the playfield at every hit. It shows once the player allows it in the Mods tab.

import { defineMod, settings, type Shape, stage, type TierWindow } from "@outrigger/sdk";

const TIER_COLORS = ["#7de3ff", "#ffd75e", "#7be08a", "#5c9dff", "#c08bff", "#ff6b7a"];
const HEIGHTS: Record<string, number> = { Top: 0.12, Middle: 0.58, Bottom: 0.76 };
const TICKS = 24;

export default defineMod({
  setup(ctx): void {
    settings.register({
      options: [
        {
          kind: "choice",
          id: "place",
          label: "Position",
          default: "Middle",
          choices: Object.keys(HEIGHTS),
        },
        { kind: "toggle", id: "unstable", label: "Show unstable rate", default: true },
      ],
    });

    let windows: TierWindow[] = [];
    let recent: { offsetMs: number; tier: number }[] = [];
    let sums = { count: 0, offsets: 0, squares: 0 };
    let y = 0;
    let showsRate = true;

    function readSettings(): void {
      y = HEIGHTS[settings.get<string>("place")];
      showsRate = settings.get<boolean>("unstable");
    }
    readSettings();
    ctx.on("settings.changed", readSettings);

    ctx.on("play.start", (play) => {
      windows = play.windows.filter((tier) => tier.name !== "Miss");
      recent = [];
      sums = { count: 0, offsets: 0, squares: 0 };
      stage.draw([]);
    });

    ctx.on("game.hit", ({ offsetMs, tier }) => {
      if (offsetMs === null || windows.length === 0) return;
      recent = [{ offsetMs, tier }, ...recent.slice(0, TICKS - 1)];
      sums.count++;
      sums.offsets += offsetMs;
      sums.squares += offsetMs ** 2;

      const widest = Math.max(1, windows[windows.length - 1].windowMs);
      const x = (ms: number): number => 0.5 + 0.4 * Math.max(-1, Math.min(1, ms / widest));
      // The widest window goes first, so that the narrower ones lie on top of it.
      const shapes = windows.map(({ windowMs }, tier): Shape => ({
        kind: "line",
        x1: x(-windowMs),
        x2: x(windowMs),
        y1: y,
        y2: y,
        width: 0.012,
        color: colorOf(tier),
      })).reverse();
      recent.forEach(({ offsetMs, tier }, age) =>
        shapes.push({
          kind: "line",
          x1: x(offsetMs),
          x2: x(offsetMs),
          y1: y - 0.016,
          y2: y + 0.016,
          color: colorOf(tier),
          fadeMs: 2000 / (1 + age / 2),
        })
      );
      if (showsRate) {
        // Unstable rate is ten times the standard deviation of the errors.
        const variance = sums.squares / sums.count - (sums.offsets / sums.count) ** 2;
        const text = `UR ${(10 * Math.sqrt(Math.max(0, variance))).toFixed(1)}`;
        shapes.push({ kind: "text", x: 0.5, y: y + 0.04, size: 0.022, text });
      }
      stage.draw(shapes);
    });
  },
});

function colorOf(tier: number): string {
  return TIER_COLORS[Math.min(tier, TIER_COLORS.length - 1)];
}
