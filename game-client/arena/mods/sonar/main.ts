// An overlay with an image, toggled by a key that the player can rebind.

import { defineMod, settings, type Shape, stage } from "@outrigger/sdk";

const DIAL = { x: 0.76, y: 0.74, width: 0.2, height: 0.2 };
const MAX_BLIPS = 60;

function createBlip(at: { x: number; y: number }, color: string): Shape {
  const x = DIAL.x + DIAL.width * (0.13 + 0.7 * at.x);
  const y = DIAL.y + DIAL.height * (0.13 + 0.7 * at.y);
  return { kind: "rect", x, y, width: 0.007, height: 0.007, color };
}

export default defineMod({
  setup(ctx): void {
    settings.register({
      options: [{ kind: "key", id: "toggle", label: "Show or hide", default: "m" }],
    });
    let isVisible = false;
    let blips: Shape[] = [];
    const drawOverlay = (): void =>
      stage.draw(isVisible ? [{ kind: "image", asset: "dial.png", ...DIAL }, ...blips] : []);

    ctx.on("input.pressed", () => {
      isVisible = !isVisible;
      drawOverlay();
    });
    ctx.on("enemies.moved", ({ player, enemies }) => {
      blips = enemies.slice(0, MAX_BLIPS).flatMap(({ at }) =>
        at ? [createBlip(at, "#ff7d8c")] : []
      );
      if (player) blips.push(createBlip(player, "#ffffff"));
      if (isVisible) drawOverlay();
    });
  },
});
