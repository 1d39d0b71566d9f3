// Every kind of panel at its largest, with text that has no spaces and looks like HTML.

import {
  defineMod,
  type Field,
  gameplay,
  judgements,
  library,
  type Panel,
  settings,
  tabs,
  values,
} from "@outrigger/sdk";

const long = (length: number, start = ""): string => `${start}"><img/src=x>`.padEnd(length, "W");
const field = (key: string): Field => ({
  label: long(64),
  source: { kind: "value", key },
  decimals: 6,
});
const fields = (count: number): Field[] =>
  Array.from({ length: count }, (_, at) => field(["number", "text", "absent", "negative"][at % 4]));

const title = long(64);
const PANELS: Panel[] = [
  { kind: "metrics", title, fields: fields(16) },
  { kind: "radar", title, max: 1_000_000, fields: fields(12) },
  { kind: "timeline", title, series: [field("series"), field("absent")] },
  { kind: "leaderboard", title, limit: 10 },
  { kind: "bars", title, max: 1_000_000, fields: fields(16) },
  { kind: "text", title, text: long(280) },
];
const axis = { label: title, unit: long(16) };
const series = ["points", "series", "absent", "text"].map((value) => ({ label: title, value }));
const LISTS: Panel[] = [
  { kind: "table", title, value: "rows", action: "go", columns: Array(12).fill(axis) },
  { kind: "plot", title, style: "line", x: axis, y: axis, series },
  { kind: "plot", title, style: "histogram", x: axis, y: axis, series },
  { kind: "buttons", title, buttons: [..."abcdefgh"].map((id) => ({ id, label: title })) },
];

export default defineMod({
  setup(): void {
    values.set("number", 987654.321);
    values.set("negative", -1e30);
    values.set("text", long(64));
    values.set("series", Array.from({ length: 512 }, (_, at) => at % 7));
    values.set("points", [{ x: -1e300, y: 1e300 }, { x: 123456789.5, y: -1e-300 }]);
    const cells = Array.from({ length: 12 }, (_, at) => at % 2 ? -1e300 : long(at ? 40 : 1024));
    values.set("rows", Array.from({ length: 100 }, () => ({ id: long(128), cells })));
    for (const id of ["a", "b", "c", "d"]) {
      tabs.register({
        id,
        title: long(24),
        icon: "flame",
        order: 1,
        panels: id === "d" ? LISTS : PANELS,
      });
    }
    const panels = PANELS.slice(0, 4);
    tabs.extend({ tab: "leaderboard", slot: "top", order: 1, panels });
    tabs.extend({ tab: "leaderboard", slot: "bottom", order: 1, panels });
    tabs.extend({ tab: "info", slot: "top", order: 1, panels });
    tabs.extend({ tab: "mods", slot: "bottom", order: 1, panels });

    const tier = (_: unknown, at: number): { name: string; window: number; weight: number } => ({
      name: long(24, String(at)),
      window: 10 + 10 * at,
      weight: 11 - at,
    });
    judgements.register({ id: "long", name: title, tiers: Array.from({ length: 11 }, tier) });
    gameplay.register({ id: "long", name: title, operations: [{ kind: "mirror" }] });
    const source = { kind: "chart", metric: "keys" } as const;
    library.filters.register({ id: "long", name: title, all: [{ source, op: "gt", value: 0 }] });
    settings.register({
      options: [
        { kind: "toggle", id: "toggle", label: title },
        { kind: "number", id: "number", label: title, default: 1, min: 0, max: 9 },
        { kind: "choice", id: "choice", label: title, default: title, choices: [title, "other"] },
        { kind: "text", id: "text", label: title, default: long(128) },
      ],
    });
  },
});
