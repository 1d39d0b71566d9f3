import { assertEquals, startMod, test } from "@outrigger/sdk/testing";

test("multiplies damage by its option", () => {
  const mod = startMod();
  assertEquals(mod.applyRules("damage.dealt", { amount: 10 }).amount, 20);
  mod.emit("settings.changed", { options: { factor: 5 } });
  assertEquals(mod.applyRules("damage.dealt", { amount: 10 }).amount, 50);
});
