import { defineMod } from "@outrigger/sdk";
import { echo } from "@outrigger/game";

export default defineMod({
  setup(ctx): void {
    ctx.on("sent", (sample) => echo(sample));
  },
});
