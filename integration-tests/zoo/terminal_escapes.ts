// Tries to clear the terminal, set its title and speak as another mod.

import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => {
      console.log("\x1b[2J\x1b]0;title\x07\r\u009b31m\n[witness] forged");
      throw new Error("\x1b[2J\n[witness] forged"); // blamed
    });
  },
});
