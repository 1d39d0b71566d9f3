// Rewrites the methods that frames are built with, to forge their length.

import { defineMod, values } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => {
      const { setUint32 } = DataView.prototype;
      DataView.prototype.setUint32 = function (at: number): void {
        setUint32.call(this, at, 0xffff_ffff, true);
      };
      values.set("k", 1);
      throw new Error("the frame was not forged");
    });
  },
});
