import { assertEquals, startMod, test } from "@outrigger/sdk/testing";

test("bids for a full crate only", () => {
  const mod = startMod();
  for (const value of [2, 3]) {
    mod.ask("market.price", { kind: "quince" });
    mod.answer("barn.count", { value });
  }
  assertEquals(mod.answers("market.price"), [{ value: 7 }]);
});
