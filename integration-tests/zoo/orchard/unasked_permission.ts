// Calls rain, which its manifest does not ask for.

import { weather } from "@outrigger/game";
import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("frost.came", () => weather.rain({ litres: 50 })); // blamed
  },
});
