import { barn } from "@outrigger/game";
import { defineMod, tabs, values } from "@outrigger/sdk";

const CRATE = 3;

export default defineMod({
  setup(ctx): void {
    tabs.register({
      id: "accounts",
      title: "Accounts",
      order: 0,
      panels: [{
        kind: "metrics",
        title: "Harvest",
        fields: [{ label: "Picked", source: { kind: "value", key: "picked" } }],
      }],
    });

    let picked = 0;
    ctx.on("fruit.picked", () => values.set("picked", ++picked));
    ctx.answer("market.price", async (fruit) => {
      const stored = await barn.count(fruit);
      if (stored.value >= CRATE) return { value: fruit.kind === "apple" ? 2 : 7 };
    });
  },
});
