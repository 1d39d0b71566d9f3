// A rule with a parameter that follows an option.

import { defineMod, settings } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    settings.register({
      options: [{ kind: "number", id: "factor", label: "Factor", default: 2, min: 1, max: 5 }],
    });
    const readParameters = (): { factor: number } => ({ factor: settings.get<number>("factor") });

    const rule = ctx.rule(
      "damage.dealt",
      (damage, { factor }) => ({ amount: damage.amount * factor }),
      readParameters(),
    );
    ctx.on("settings.changed", () => rule.update(readParameters()));
  },
});
