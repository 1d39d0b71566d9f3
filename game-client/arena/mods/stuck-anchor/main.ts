// A broken mod, to watch what the game makes of one.

import { defineMod, settings } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    settings.register({
      options: [{ kind: "toggle", id: "hang", label: "Hang at the next blow", default: false }],
    });

    ctx.on("enemy.hit", () => {
      const hangs = settings.get<boolean>("hang");
      while (hangs) Math.random();
    });
  },
});
