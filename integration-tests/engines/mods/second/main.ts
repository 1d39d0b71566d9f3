import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.answer("toll.set", () => ({ coins: 0.5 }));
    ctx.on("tide.moved", () => {});
  },
});
