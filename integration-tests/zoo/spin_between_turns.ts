// Gets the runtime to call it just after a turn has ended, and spins where no handler runs.

import { defineMod } from "@outrigger/sdk";

const DONE = 5;
const HEADER_BYTES = 5;
const TypedArray = Object.getPrototypeOf(Uint8Array.prototype);
const realLength = Object.getOwnPropertyDescriptor(TypedArray, "length")!.get!;

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => {
      Object.defineProperty(Uint8Array.prototype, "length", {
        get(): number {
          const length = realLength.call(this);
          // The runtime reads a frame's length just after it has written that frame.
          while (this[4] === DONE && this[0] === length - HEADER_BYTES && length < 64);
          return length;
        },
      });
    });
  },
});
