// A key that the player can rebind, and a call that needs the player's permission.

import { school } from "@outrigger/game";
import { defineMod, settings } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    settings.register({
      options: [
        { kind: "key", id: "throw", label: "Throw chum", default: "C" },
        { kind: "number", id: "count", label: "Fish in a school", default: 6, min: 1, max: 12 },
      ],
    });
    ctx.on(
      "input.pressed",
      () => school.summon({ species: "sardine", count: settings.get<number>("count") }),
    );
  },
});
