// Throws below lines that are erased with the types.

import { defineMod } from "@outrigger/sdk";

interface Failure {
  reason: string;
}

function fail({ reason }: Failure): never {
  throw new RangeError(reason); // blamed
}

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => {
      fail({ reason: "broken in a handler" });
    });
  },
});
