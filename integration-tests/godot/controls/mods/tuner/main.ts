// Every kind of option.

import { defineMod, settings } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    settings.register({
      options: [
        { kind: "toggle", id: "loud", label: "[b]Loud[/b]", default: false },
        { kind: "number", id: "level", label: "Level", default: 5, min: 0, max: 20 },
        {
          kind: "choice",
          id: "side",
          label: "Side",
          default: "left",
          choices: ["left", "right"],
          labels: ["GAME_KEY", "Right"],
        },
        { kind: "text", id: "title", label: "Title", default: "" },
        { kind: "key", id: "key", label: "Key", default: "K" },
      ],
    });
    ctx.on("input.pressed", () => console.log("key pressed"));
  },
});
