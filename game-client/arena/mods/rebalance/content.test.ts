import { assertEquals, startMod, test } from "@outrigger/sdk/testing";

test("patches the crab and the boss, and leaves their other fields", () => {
  const fields = {
    body: "crab",
    color: "#ff7a59",
    health: 20,
    speed: 62,
    size: 15,
    firstWave: 1,
  } as const;
  const entries = [{ name: "Crab", ...fields }, { name: "Kraken", ...fields }];
  const species = startMod({ baseContent: { "enemies.register": entries } }).getContent(
    "enemies.register",
  );
  assertEquals(species.map(({ name, health, speed }) => [name, health, speed]), [
    ["Crab", 30, 62],
    ["Kraken", 1200, 38],
  ]);
});
