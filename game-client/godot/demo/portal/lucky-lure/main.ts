// A mod that needs another, which an install brings along.

import { school } from "@outrigger/game";
import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("fish.sold", ({ species }) => {
      if (species === "goldfish") school.summon({ species, count: 2 });
    });
  },
});
