// Fills every text of a catalogue to its limit, with markup and no place to break the line.

import { defineMod, progression } from "@outrigger/sdk";

const long = (length: number): string => `"><img src=x><b>`.padEnd(length, "W");
const [name, description, id] = [long(64), long(280), "w".repeat(64)];
const ids = Array.from({ length: 70 }, (_, at) => `e${at}`);
const reward = { coin: 1_000_000_000 };
const amounts = [{ entry: "e1", count: 4_000_000_000 }];

export default defineMod({
  setup(): void {
    progression.register({
      currencies: [{ id: "coin", name }],
      categories: [{ id: "all", name, favourite: { cooldownHours: 24 } }],
      entries: ids.map((entry) => (
        {
          id: entry,
          category: "all",
          name: long(128),
          description: entry === "e9" ? "Beyoncé has smørrebrød in Łódź." : long(2000),
          family: id,
          bonus: { [id]: 1 },
        }
      )),
      sets: [
        {
          id: "open",
          name,
          members: ids,
          quests: [{ id: "all", title: name, criterion: {}, reward }],
        },
        { id: "shut", name, members: ids, unlock: { discovered: 4_000_000_000 } },
      ],
      statistics: [{ id, name }],
      feats: [
        { id, name, description },
        { id: "far", name, description, goal: { statistic: id, count: 2 ** 53 - 1 } },
      ],
      skills: [{ id, name, description, levels: [2 ** 53 - 1] }],
      aptitudes: [{ id, name, description }],
      recipes: [{ id, result: { entry: "e0" }, ingredients: amounts, revealed: true }],
      plans: [{ id, name, description, materials: amounts }],
      maps: [{ id: "map", name, width: 256, height: 3, markers: [{ name, x: 0, y: 0 }] }],
      moments: [{ id, text: description, entries: ["e0"] }],
    });
    for (const entry of ids) progression.discover(entry);
    for (const report of ["award", "grant", "givePlan", "remember"] as const) {
      progression[report](id);
    }
    progression.count(id, 2 ** 53 - 2);
    progression.explore({ map: "map", x: 0, y: 0, color: "#000000" });
  },
});
