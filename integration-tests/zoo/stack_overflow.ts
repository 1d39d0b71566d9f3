// Recurses without end.

import { defineMod } from "@outrigger/sdk";

const descend = (depth: number): number => descend(depth + 1) + 1; // blamed

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => {
      descend(0);
    });
  },
});
