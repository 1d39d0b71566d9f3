import { assertEquals, startMod, test } from "@outrigger/sdk/testing";

test("lists the player's best play of each chart", () => {
  const mod = startMod();
  assertEquals(mod.tabs[0].title, { en: "Profile", fr: "Profil" });
  assertEquals(mod.calls("library.plays")[0].player, "Player");

  const play = (chartId: number, performance: number): object => ({ chartId, performance });
  mod.answer("library.plays", { total: 3, plays: [play(7, 200), play(7, 150), play(3, 100)] });
  mod.answerChart({ title: "Tide", difficulty: "Hard" });
  mod.answerChart({ title: "Reef", difficulty: "Easy" });
  assertEquals(mod.values.top, [
    { id: 7, cells: ["Tide [Hard]", 0, 200] },
    { id: 3, cells: ["Reef [Easy]", 0, 100] },
  ]);
  assertEquals([mod.values.plays, mod.values.total], [3, 295]);
});

test("exports scores as CSV, in which a title stays text", () => {
  const mod = startMod();
  mod.answer("library.plays");
  mod.emit("ui.action", { id: "export" });
  mod.answer("library.plays", { plays: [{ chartId: 7, rate: 1, accuracy: 98.5 }] });
  mod.answerChart({ title: "=1+1", difficulty: "Hard, 4K" });
  assertEquals(mod.calls("files.offer"), [{
    name: "scores.csv",
    text: "Title,Difficulty,Rate,Accuracy,Performance,Date\r\n" +
      `'=1+1,"Hard, 4K",1,98.5,,1970-01-01T00:00:00.000Z\r\n`,
  }]);
});
