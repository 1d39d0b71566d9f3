import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("command.sent", ({ name }) => {
      if (name === "throw") throw new Error("[color=red]on purpose[/color]");
    });
  },
});
