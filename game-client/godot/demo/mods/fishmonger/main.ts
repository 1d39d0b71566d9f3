// A hook that makes a query before it answers, and a panel in one of the game's tabs.

import { purse } from "@outrigger/game";
import { defineMod, settings, tabs, values } from "@outrigger/sdk";

const LOW_COINS = 50;

export default defineMod({
  setup(ctx): void {
    settings.register({
      options: [{
        kind: "choice",
        id: "favourite",
        label: "Favourite fish",
        default: "snapper",
        choices: ["sardine", "snapper", "tuna"],
        labels: ["Sardine", "Snapper", "Tuna"],
      }],
    });
    tabs.extend({
      tab: "harbour",
      slot: "top",
      order: 0,
      panels: [
        {
          kind: "text",
          title: "The fishmonger",
          text:
            `Pays double while you have under ${LOW_COINS} coins, and half again for a favourite.`,
        },
        {
          kind: "metrics",
          title: "Today",
          fields: [{ label: "Favourite", source: { kind: "value", key: "favourite" } }],
        },
      ],
    });
    ctx.on("settings.changed", () => values.set("favourite", settings.get<string>("favourite")));
    ctx.answer("market.bid", async (fish) => {
      const { coins } = await purse.count({});
      if (coins < LOW_COINS) return { coins: fish.coins * 2 };
      return fish.species === settings.get<string>("favourite")
        ? { coins: Math.ceil(fish.coins * 1.5) }
        : null;
    });
  },
});
