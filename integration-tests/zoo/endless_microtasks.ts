// Returns at once, but its promise jobs never end.

import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => { // blamed
      const again = (): void => queueMicrotask(again);
      again();
    });
  },
});
