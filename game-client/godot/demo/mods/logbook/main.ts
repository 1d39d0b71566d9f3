// An event feeds a tab, the stage and the saved game. A button offers the log as a file.

import { defineMod, type Field, files, formatCsv, save, stage, tabs, values } from "@outrigger/sdk";

const MAX_ENTRIES = 200;

type Entry = [name: string, weightKg: number, coins: number];

const createField = (label: string, key: string): Field => ({
  label,
  source: { kind: "value", key },
  decimals: 0,
});
const readLog = (): Entry[] => save.get<Entry[]>("log") ?? [];

function showLog(log: Entry[]): void {
  values.set("count", log.length);
  values.set("weight", log.reduce((total, [, weightKg]) => total + weightKg, 0));
  values.set("best", Math.max(0, ...log.map(([, , coins]) => coins)));
  values.set("prices", log.map(([, , coins]) => coins));
  values.set("latest", log.slice(-4).reverse().map((cells) => ({ cells })));
}

export default defineMod({
  setup(ctx): void {
    tabs.register({
      id: "log",
      title: "Logbook",
      icon: "book",
      order: 10,
      panels: [
        {
          kind: "metrics",
          title: "This trip",
          fields: [
            createField("Fish", "count"),
            createField("Kilograms", "weight"),
            createField("Best price", "best"),
          ],
        },
        {
          kind: "timeline",
          title: "Prices",
          series: [createField("Coins for each catch", "prices")],
        },
        {
          kind: "table",
          title: "Latest",
          value: "latest",
          empty: "Lower the hook to catch a fish.",
          columns: [
            { label: "Fish" },
            { label: "Weight", decimals: 1, unit: "kg" },
            { label: "Coins" },
          ],
        },
        { kind: "buttons", buttons: [{ id: "export", label: "Export as CSV" }] },
      ],
    });
    showLog(readLog());

    ctx.on("fish.sold", ({ name, weightKg, coins, x }) => {
      const log = [...readLog(), [name, weightKg, coins] satisfies Entry].slice(-MAX_ENTRIES);
      save.set("log", log);
      showLog(log);
      stage.draw([{
        kind: "text",
        x,
        y: 0.2,
        text: `+${coins}`,
        size: 0.05,
        color: "#fff2b8",
        fadeMs: 2500,
      }]);
    });
    ctx.on("ui.action", () => {
      files.offer({
        name: "logbook.csv",
        text: formatCsv([["Fish", "Weight, kg", "Coins"], ...readLog()]),
      });
    });
  },
});
