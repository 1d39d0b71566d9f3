import { assertEquals, startMod, test } from "@outrigger/sdk/testing";

test("follows the player's name by itself", () => {
  const mod = startMod();
  const entries = [
    { playerName: "Steady Bot", accuracy: 99 },
    { playerName: "Kite", accuracy: 97 },
  ];
  mod.select({ chartId: 7 });
  mod.answerLeaderboard({ entries });
  assertEquals(mod.values.best, "No play yet");

  mod.emit("settings.changed", { playerName: "Kite" });
  mod.answerLeaderboard({ entries });
  assertEquals([mod.values.best, mod.values.rank, mod.values.rival], [97, 2, "Steady Bot"]);
});
