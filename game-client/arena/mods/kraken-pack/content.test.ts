import { assertEquals, startMod, test } from "@outrigger/sdk/testing";

test("adds a boss and toughens the game's crab", () => {
  const crab = {
    name: "Crab",
    body: "crab",
    color: "#ff7a59",
    health: 20,
    speed: 62,
    size: 15,
    firstWave: 1,
  } as const;
  const mod = startMod({ baseContent: { "enemies.register": [crab] } });
  const species = mod.getContent("enemies.register");
  assertEquals(species.map(({ name, health }) => [name, health]), [["Crab", 40], ["Kraken", 900]]);
  assertEquals(mod.conflicts, []);
});
