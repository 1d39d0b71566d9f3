import { assertEquals, startMod, test } from "@outrigger/sdk/testing";

test("follows the play so far, and ends at the ranking's value", () => {
  const mod = startMod();
  mod.emit("play.start", { chartId: 7, rate: 1, windows: [{ name: "Hit" }, { name: "Miss" }] });
  for (const tier of [0, 0, 1]) mod.emit("game.hit", { tier, accuracy: 90 });
  mod.answer("metron.score", { performance: 3, unit: "pp" });
  assertEquals(mod.values.worth, 3);
  assertEquals(mod.calls("metron.score").map(({ tiers }) => tiers), [[1, 0], [2, 1]]);

  mod.emit("play.end", { chartId: 7, performance: 41.6 });
  mod.answer("metron.score", { performance: 5, unit: "pp" });
  assertEquals(mod.stage.map((shape) => shape.kind === "text" && shape.text), ["42 pp"]);
});
