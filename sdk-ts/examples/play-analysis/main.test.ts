import { assertEquals, startMod, test } from "@outrigger/sdk/testing";

test("analyses the best play, then the one that is clicked", () => {
  const mod = startMod();
  mod.select({ chartId: 7 });
  const entries = [{ replayId: 4, playerName: "Steady Bot" }, { replayId: 9 }];
  mod.answerLeaderboard({ entries });
  const hits = [{ timeMs: 500, offsetMs: -6 }, { timeMs: 900, offsetMs: 2 }, { column: 1 }];
  mod.answer("library.hits", { hits });
  assertEquals(mod.values.timeline, [{ x: 500, y: -6 }, { x: 900, y: 2 }]);
  assertEquals(mod.values.columns, [{ cells: [1, 2, 0, -2] }, { cells: [2, 0, 1, "–"] }]);

  mod.emit("ui.action", { id: "analyse", row: 9 });
  mod.answerLeaderboard({ entries });
  mod.answer("library.hits", { hits: [{ offsetMs: 11 }] });
  assertEquals([mod.values.play, mod.values.mean], ["#2 unknown", 11]);
});
