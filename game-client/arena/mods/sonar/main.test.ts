import { assertEquals, startMod, test } from "@outrigger/sdk/testing";

test("is toggled by the key that the player chose", () => {
  const mod = startMod({ options: { toggle: "k" } });
  mod.emit("enemies.moved", { player: { x: 1, y: 1 }, enemies: [{ at: { x: 0, y: 0 } }] });
  mod.pressKey("m");
  assertEquals(mod.stage, []);
  mod.pressKey("k");
  assertEquals(mod.stage.map((shape) => shape.kind), ["image", "rect", "rect"]);
  mod.pressKey("k");
  assertEquals(mod.stage, []);
});
