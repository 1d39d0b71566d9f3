// A rule, whose parameter follows an option.

import { defineMod, settings } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    settings.register({
      options: [{
        kind: "number",
        id: "percent",
        label: "Extra weight, %",
        default: 20,
        min: 0,
        max: 100,
        step: 5,
      }],
    });
    const readParameters = (): { factor: number } => ({
      factor: 1 + settings.get<number>("percent") / 100,
    });
    const rule = ctx.rule(
      "fish.weighed",
      (fish, { factor }) => ({ weightKg: fish.weightKg * factor }),
      readParameters(),
    );
    ctx.on("settings.changed", () => rule.update(readParameters()));
  },
});
