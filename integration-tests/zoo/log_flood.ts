// Logs far more than anyone can read, and then goes quiet.

import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => {
      for (let line = 0; line < 3000; line++) console.log("noise", line);
      setInterval(() => console.log("quiet"), 200);
    });
  },
});
