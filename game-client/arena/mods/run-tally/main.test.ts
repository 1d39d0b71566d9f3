import { assertEquals, startMod, test } from "@outrigger/sdk/testing";

test("continues from a saved game, and starts a new one at zero", () => {
  const mod = startMod({ save: { defeated: 7 } });
  mod.emit("enemy.defeated", { name: "Crab" });
  assertEquals([mod.save.defeated, mod.values.defeated], [8, 8]);
  assertEquals(startMod().values.defeated, 0);
});
