// Throws while its module is evaluated.

import { defineMod } from "@outrigger/sdk";

interface Erased {
  linesThatOnlyTypeScriptHas: true;
}

if (Date.now() > 0) throw new Error("broken at load" as Erased & string); // blamed

export default defineMod({ setup(): void {} });
