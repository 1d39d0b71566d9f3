import { assertEquals, startMod, test } from "@outrigger/sdk/testing";

test("adds more damage against a boss", () => {
  const mod = startMod();
  assertEquals(mod.applyRules("damage.dealt", { amount: 10 }).amount, 15);
  assertEquals(mod.applyRules("damage.dealt", { amount: 10, boss: true }).amount, 25);
});
