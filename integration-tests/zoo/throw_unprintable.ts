// Throws a value that throws again when it is looked at.

import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => {
      const { proxy, revoke } = Proxy.revocable({}, {});
      revoke();
      throw proxy;
    });
  },
});
