// Every kind of panel and shape. The test writes green.png.

import { defineMod, type Field, files, type Panel, stage, tabs, values } from "@outrigger/sdk";

const MARKUP = "[b]bold[/b] [url=x]%s[/url]";
const PLOT_STYLES = ["scatter", "line", "histogram"] as const;

const createField = (key: string): Field => ({ label: key, source: { kind: "value", key } });

function setRows(ids: number[]): void {
  values.set("rows", ids.map((id) => ({ id, cells: [MARKUP, id] })));
}

export default defineMod({
  setup(ctx): void {
    const fields = ["high", "low", "unset"].map(createField);
    const series = [{ label: "Points", value: "points" }];
    const charts: Panel[] = [
      { kind: "bars", title: "Bars", max: 10, fields },
      { kind: "radar", title: "Radar", max: 10, fields },
      { kind: "timeline", title: "Timeline", series: [createField("numbers")] },
      ...PLOT_STYLES.map((style): Panel => ({
        kind: "plot",
        title: style,
        style,
        series,
        y: { min: 0, max: 4 },
      })),
      { kind: "image", file: "green.png", alt: "A green square" },
    ];
    tabs.register({ id: "charts", title: "Charts", icon: "chart", order: 2, panels: charts });
    tabs.register({
      id: "main",
      title: "GAME_KEY",
      order: 1,
      panels: [
        {
          kind: "buttons",
          buttons: [{ id: "first", label: "GAME_KEY" }, { id: "offer", label: "Two\nlines" }],
        },
        { kind: "text", title: "GAME_KEY", text: MARKUP },
        { kind: "metrics", title: "Metrics", fields },
        {
          kind: "table",
          title: "Table",
          value: "rows",
          action: "choose",
          columns: [{ label: "Text" }, { label: "Id" }],
        },
      ],
    });
    for (const slot of ["top", "bottom"] as const) {
      tabs.extend({ tab: "inventory", slot, order: 0, panels: [{ kind: "text", text: slot }] });
    }
    values.set("high", 8);
    values.set("low", -3);
    values.set("numbers", [1, 5, 2]);
    values.set("points", [{ x: 0, y: 1 }, { x: 1, y: 3 }, { x: 2, y: 1e15 }, { x: 3, y: 2 }]);
    setRows([1, 2, 3]);

    ctx.on("ui.action", ({ id, row }) => {
      console.log(`clicked ${id} ${row}`);
      if (id === "offer") files.offer({ name: "notes.txt", text: "déjà vu\n" });
    });
    ctx.on("command.sent", ({ name }) => {
      if (name === "reverse") setRows([4, 3, 2, 1]);
      if (name === "spike") {
        values.set("points", Array.from({ length: 20_000 }, (_, x) => x === 777 ? 3 : 1));
      }
      if (name === "remove") setRows([1]);
      if (name === "fade") {
        stage.draw([
          { kind: "rect", x: 0, y: 0, width: 1, height: 1, color: "#ff00ff", fadeMs: 200 },
          { kind: "rect", x: 0, y: 0, width: 0.1, height: 0.1, color: "#00ffff" },
        ]);
      }
      if (name !== "draw") return;
      stage.draw([
        { kind: "rect", x: 0, y: 0, width: 0.5, height: 0.5, color: "#ff0000" },
        { kind: "image", x: 0.5, y: 0, width: 0.5, height: 0.5, asset: "green.png" },
        { kind: "line", x1: 0, y1: 0.75, x2: 0.5, y2: 0.75, width: 0.05, color: "#0000ff" },
        { kind: "text", x: 0.75, y: 0.75, text: "[b]", size: 0.2, color: "#ffff00" },
      ]);
    });
  },
});
