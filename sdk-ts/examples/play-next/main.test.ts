import type { Rows } from "@outrigger/sdk";
import { assertEquals, startMod, test } from "@outrigger/sdk/testing";

test("suggests charts near the player's level, and selects a clicked one", () => {
  const mod = startMod();
  const charts = [7, 10, 11, 13].map((nps) => ({ chartId: nps, averageNps: nps, peakNps: nps }));
  const suggested = (): unknown => {
    mod.answer("library.plays", { plays: [{ chartId: 10 }] });
    return (mod.values.charts as Rows).map((row) => row.id);
  };
  mod.answer("library.charts", { total: charts.length, charts });
  assertEquals(suggested(), [11, 13, 7, 10]);

  mod.emit("ui.action", { id: "harder" });
  assertEquals(suggested(), [13, 11, 7, 10]);
  mod.emit("ui.action", { id: "select", row: 13 });
  assertEquals(mod.calls("library.select"), [{ chartId: 13 }]);
});
