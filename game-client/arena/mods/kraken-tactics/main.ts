// Reads positions and steers another mod's enemy. Its clock stops while the game is paused.

import { enemies } from "@outrigger/game";
import { defineMod, gameClock } from "@outrigger/sdk";

const CYCLE_MS = 5000;
const CHARGE_MS = 1200;
const ORBIT_RADIUS = 0.3;

const clamp = (value: number): number => Math.max(0, Math.min(1, value));

export default defineMod({
  setup(ctx): void {
    ctx.on("enemies.moved", ({ player, enemies: all }) => {
      const isCharging = gameClock.now() % CYCLE_MS >= CYCLE_MS - CHARGE_MS;
      for (const { id, name, at } of all) {
        if (name !== "Kraken" || !at || !player) continue;
        // A point a little further around the circle.
        const angle = Math.atan2(at.y - player.y, at.x - player.x) + 0.6;
        const x = clamp(player.x + ORBIT_RADIUS * Math.cos(angle));
        const y = clamp(player.y + ORBIT_RADIUS * Math.sin(angle));
        enemies.steer(
          isCharging ? { id, toward: player, pace: 4 } : { id, toward: { x, y }, pace: 2 },
        );
      }
    });
  },
});
