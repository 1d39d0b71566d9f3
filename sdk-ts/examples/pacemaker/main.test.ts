import { assertEquals, startMod, test } from "@outrigger/sdk/testing";

const play = { chartId: 7, rate: 1, playerName: "Player" };

test("races the player's own best, not the bot above it", () => {
  const mod = startMod();
  mod.emit("settings.changed", { playerName: "Player" });
  mod.emit("play.start", play);
  mod.answerLeaderboard({
    entries: [{ replayId: 1, playerName: "Steady Bot" }, { replayId: 2, playerName: "Player" }],
  });
  assertEquals(mod.calls("library.hits"), [{ replayId: 2 }]);
  mod.answer("library.hits", { hits: [{ accuracy: 100 }, { accuracy: 90 }] });

  mod.emit("game.hit", { timeMs: 1000, accuracy: 98 });
  mod.emit("game.hit", { timeMs: 2000, accuracy: 95 });
  assertEquals(mod.stage.map((shape) => shape.kind === "text" && shape.text), ["+5.00%"]);
});

test("plots the latest play of the selected chart, and of no other", () => {
  const mod = startMod();
  mod.select({ chartId: 7 });
  const entries = [1, 2].map((id) => ({ replayId: id, playedAtMs: id, playerName: "Player" }));
  mod.answerLeaderboard({ entries });
  assertEquals(mod.calls("library.hits"), [{ replayId: 2 }]);
  mod.answer("library.hits", { hits: [{ timeMs: 1000, accuracy: 98 }] });
  mod.answer("library.hits", { hits: [{ accuracy: 100 }] });
  assertEquals(mod.values.leads, [{ x: 1000, y: -2 }]);

  mod.select({ chartId: 8 });
  mod.answerLeaderboard({ entries: [] });
  assertEquals(mod.values.leads, []);
});

test("does not race while a bot plays", () => {
  const mod = startMod();
  mod.emit("settings.changed", { playerName: "Player" });
  mod.emit("play.start", { ...play, bot: true });
  assertEquals(mod.calls("leaderboard.read"), []);
});
