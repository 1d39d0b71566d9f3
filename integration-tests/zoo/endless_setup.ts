// Never returns from `setup`.

import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(): void {
    while (true);
  },
});
