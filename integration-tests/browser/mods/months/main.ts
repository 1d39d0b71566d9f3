// The most series that a plot can have, on a date axis.

import { defineMod, tabs, values } from "@outrigger/sdk";

const SERIES = Array.from({ length: 12 }, (_, index) => ({
  label: `Column ${index + 1}`,
  value: `series-${index}`,
}));

export default defineMod({
  setup(): void {
    tabs.register({
      id: "plot",
      title: "Months",
      order: 0,
      panels: [{
        kind: "plot",
        title: "By month",
        style: "line",
        x: { scale: "date" },
        series: SERIES,
      }],
    });
    SERIES.forEach(({ value }, y) => {
      values.set(value, [{ x: Date.UTC(2026, 0, 15), y }, { x: Date.UTC(2026, 3, 15), y: y + 1 }]);
    });
  },
});
