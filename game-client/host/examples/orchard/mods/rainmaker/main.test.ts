import { assertEquals, startMod, test } from "@outrigger/sdk/testing";

test("calls rain on dry soil, once a day", () => {
  const mod = startMod();
  mod.emit("day.began", { number: 1 });
  mod.emit("soil.changed", { litres: 2 });
  assertEquals(mod.calls("weather.rain"), []);
  mod.emit("soil.changed", { litres: 0 });
  mod.emit("soil.changed", { litres: 0 });
  assertEquals(mod.calls("weather.rain"), [{ litres: 5 }]);
});
