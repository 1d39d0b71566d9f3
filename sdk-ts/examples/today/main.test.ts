import { assertEquals, startMod, test } from "@outrigger/sdk/testing";

test("counts the player's plays, and not a bot's", () => {
  const mod = startMod();
  for (const [bot, accuracy] of [[false, 90], [true, 100]] as const) {
    mod.emit("play.start", { chartId: 7, rate: 1, bot });
    mod.emit("game.hit", { offsetMs: 3 });
    mod.emit("play.end", { chartId: 7, accuracy, bot });
  }
  assertEquals([mod.values.plays, mod.values.hits, mod.values.accuracy], [1, 1, 90]);
});
