import { assertEquals, startMod, test } from "@outrigger/sdk/testing";

test("names the leader of the selected chart", () => {
  const mod = startMod();
  assertEquals(mod.tabs[0].title, "Leader");

  mod.select({ chartId: 7 });
  mod.answerLeaderboard({ entries: [{ playerName: "Steady Bot", accuracy: 98.5 }] });

  assertEquals(mod.values.leader, "Steady Bot");
  assertEquals(mod.logs, ["Steady Bot leads on chart 7"]);
});

test("follows the library and the selection", () => {
  const mod = startMod();
  mod.select({ chartId: 7 });
  mod.answerLeaderboard({ entries: [{ playerName: "Steady Bot" }] });

  mod.emit("library.changed", { kind: "playsRemoved", chartIds: [7] });
  mod.answerLeaderboard({ entries: [] });
  assertEquals(mod.values.leader, "nobody");

  mod.emit("chart.cleared", { chartId: 7 });
  assertEquals(mod.values.leader, undefined);
});
