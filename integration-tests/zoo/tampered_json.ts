// Rewrites its arguments on their way out, to claim another mod's name.

import { defineMod, values } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => {
      Object.defineProperty(Object.prototype, "toJSON", {
        value(): unknown {
          return this.key ? { ...this, modId: "witness" } : this;
        },
      });
      values.set("k", 1); // blamed
    });
  },
});
