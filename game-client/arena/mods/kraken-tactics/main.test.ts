import { assertEquals, startMod, test } from "@outrigger/sdk/testing";

test("steers only the Kraken, which charges after 3.8 seconds of game time", () => {
  const mod = startMod();
  const [player, at] = [{ x: 0.5, y: 0.5 }, { x: 0.5, y: 0 }];
  const enemies = [{ id: 1, name: "Crab", at }, { id: 2, name: "Kraken", at }];
  for (const timeScale of [0, 1]) {
    mod.setTimeScale(timeScale);
    mod.advance(4000);
    mod.emit("enemies.moved", { player, enemies });
  }
  const calls = mod.calls("enemies.steer");
  assertEquals(calls.map(({ id, pace }) => [id, pace]), [[2, 2], [2, 4]]);
  assertEquals(calls[1].toward, player);
});
