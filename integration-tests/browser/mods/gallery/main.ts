// Tables, plots, pictures and buttons, with negative numbers and texts in two languages.

import {
  defineMod,
  type Field,
  gameplay,
  leaderboard,
  library,
  progression,
  settings,
  stage,
  tabs,
  values,
} from "@outrigger/sdk";

const live = (key: string): Field => ({ label: key, source: { kind: "value", key } });

/** Spread like a player's timing, and the same at every run. */
const offsets = Array.from(
  { length: 20_000 },
  (_, at) => 14 * (Math.sin(at * at) + Math.sin(at * 7.1) + Math.sin(at * 3.3)) - 4,
);

export default defineMod({
  setup(ctx): void {
    tabs.register({
      id: "lists",
      title: { en: "Lists", fr: "Listes" },
      order: 1,
      panels: [
        {
          kind: "table",
          title: { en: "Play next", fr: "À jouer" },
          value: "rows",
          action: "choose",
          empty: "No suggestions.",
          columns: [
            { label: "#" },
            { label: "Chart" },
            { label: "Accuracy", decimals: 2, unit: "%" },
            { label: "Mean", decimals: 1, unit: "ms" },
          ],
        },
        { kind: "image", title: "Picture", file: "art/sunset.png", alt: "A sunset" },
        {
          kind: "buttons",
          buttons: [
            { id: "add", label: { en: "Add one", fr: "Ajouter" } },
            { id: "clear", label: "Clear" },
            { id: "later", label: "Select later" },
          ],
        },
        { kind: "metrics", title: "Seen", fields: [live("clicks"), live("refusal")] },
        { kind: "bars", title: "Lead", max: 10, fields: [live("ahead"), live("behind")] },
        { kind: "timeline", title: "Lead over time", series: [live("lead")] },
      ],
    });
    const offset = { label: "Offset", unit: "ms" };
    tabs.register({
      id: "plots",
      title: "Plots",
      order: 2,
      panels: [
        {
          kind: "plot",
          title: "Offsets",
          style: "scatter",
          x: { label: "Time", unit: "s" },
          y: { ...offset, min: -50, max: 50 },
          series: [{ label: "Hits", value: "hits" }, { label: "Misses", value: "misses" }],
        },
        {
          kind: "plot",
          title: "Spread",
          style: "histogram",
          x: offset,
          series: [{ label: "Count", value: "offsets" }],
        },
        {
          kind: "plot",
          title: "Unset",
          style: "histogram",
          series: [{ label: "None", value: "no" }],
        },
        { kind: "plot", title: "Lead", style: "line", series: [{ label: "Lead", value: "lead" }] },
      ],
    });
    const sides = [{ en: "Left", fr: "Gauche" }, { en: "Right", fr: "Droite" }];
    const side = { id: "side", label: { en: "Side", fr: "Côté" }, default: "left" };
    settings.register({
      options: [{ kind: "choice", ...side, choices: ["left", "right"], labels: sides }],
    });
    const mirror = { en: "Mirror", fr: "Miroir" };
    gameplay.register({ id: "mirror", name: mirror, operations: [{ kind: "mirror" }] });
    progression.register({ feats: [{ id: "visitor", name: { en: "Visitor", fr: "Visiteur" } }] });

    let clicks = 0;
    values.set("rows", [
      { id: 1, cells: [1, "<img src=x>", 98.5, -3.25] },
      { id: 2, cells: [2, { en: "The second", fr: "La seconde" }, 91, 4] },
      { cells: [3, "No id"] },
    ]);
    values.set("hits", offsets.map((y, at) => ({ x: at / 100, y })));
    values.set("misses", [{ x: 50, y: 45 }, { x: 150, y: -45 }]);
    values.set("offsets", offsets);
    values.set("lead", [0, 2, 6, 3, -1, -4, -2, 1]);
    values.set("ahead", 5);
    values.set("behind", -2.5);
    values.set("refusal", { en: "none", fr: "aucun" });
    stage.draw([
      { kind: "rect", x: 0, y: 0, width: 0.5, height: 0.5, color: "#ff00ff" },
      { kind: "text", x: 0.5, y: 0.8, text: { en: "Go", fr: "Partez" } },
    ]);

    function selectUnasked(): void {
      try {
        library.select({ chartId: 1 });
      } catch (error) {
        console.log(String(error));
        values.set("refusal", "refused");
      }
    }
    ctx.on("ui.action", async ({ id, row }) => {
      values.set("clicks", ++clicks);
      if (id === "choose") {
        const { chartId } = await leaderboard.read({ chartId: Number(row) });
        library.select({ chartId });
      }
      if (id === "clear") values.set("rows", []);
      if (id === "later") setTimeout(selectUnasked, 0);
    });
  },
});
