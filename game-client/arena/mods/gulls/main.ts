// A declaration, an event and two calls, one of which needs the player's permission.

import { camera, enemies } from "@outrigger/game";
import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    enemies.register({ name: "Gull", body: "bird", color: "#f5f7fa", health: 9, speed: 115 });

    ctx.on("wave.started", ({ number, resumed }) => {
      if (resumed || number % 3 !== 0) return;
      camera.shake({ strength: 0.7 });
      const flock = 3 + number;
      for (let gull = 1; gull <= flock; gull++) {
        enemies.spawn({ name: "Gull", at: { x: gull / (flock + 1), y: 0 } });
      }
    });
  },
});
