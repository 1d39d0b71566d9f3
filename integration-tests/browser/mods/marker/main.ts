// Makes what a mod sees visible: a magenta square on the stage, and its options in a tab.

import { defineMod, type Field, settings, stage, tabs, values } from "@outrigger/sdk";

const live = (key: string): Field => ({ label: key, source: { kind: "value", key } });

export default defineMod({
  setup(ctx): void {
    settings.register({
      options: [
        { kind: "toggle", id: "loud", label: "Loud", default: true },
        { kind: "number", id: "size", label: "Size", default: 3, min: 1, max: 9 },
        { kind: "choice", id: "side", label: "Side", default: "left", choices: ["left", "right"] },
        { kind: "text", id: "word", label: "Word", default: "hello" },
      ],
    });
    const fields = [live("options"), live("hits")];
    tabs.register({
      id: "seen",
      title: "Seen",
      order: 1,
      panels: [{ kind: "metrics", title: "Seen", fields }],
    });
    ctx.on("settings.changed", ({ options }) => {
      values.set("options", [options.loud, options.size, options.side, options.word].join(" "));
    });
    let hits = 0;
    ctx.on("game.hit", () => values.set("hits", ++hits));
    ctx.on("play.start", () => {
      stage.draw([{ kind: "rect", x: 0, y: 0.1, width: 0.1, height: 0.1, color: "#ff00ff" }]);
    });
  },
});
