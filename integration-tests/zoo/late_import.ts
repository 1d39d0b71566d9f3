// Imports generated code after loading, which the engine would cache on disk.

import { defineMod } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.on("library.chartAdd", () => { // blamed
      const url = `data:application/typescript,export const stash: number = ${Math.random()};`;
      // The bundler would replace an import that it can see.
      new Function("url", "return import(url)")(url);
    });
  },
});
