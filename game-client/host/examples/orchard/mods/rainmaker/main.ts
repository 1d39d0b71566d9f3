import { trees, weather } from "@outrigger/game";
import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    trees.register({ kind: "quince", frames: 40 });

    let lastRainDay = 0;
    ctx.on("soil.changed", ({ litres }) => {
      const day = ctx.latest("day.began")?.number ?? 0;
      if (litres > 0 || day === lastRainDay) return;
      lastRainDay = day;
      weather.rain({ litres: 5 });
    });
  },
});
