// Uses every part of the contract, and reports what it sees through `sample.echo`.

import { items, market, sample } from "@outrigger/game";
import { defineMod, save, settings, stage, tabs, values } from "@outrigger/sdk";

function report(text: string): void {
  const zeros = { maxHp: 0, offset: 0, objectId: "0", speed: 0, weight: 0 };
  sample.echo({ ...zeros, text, data: new Uint8Array(), at: { x: 0, y: 0 } });
}

export default defineMod({
  setup(ctx): void {
    console.log("[b]started[/b]");
    const sounds = ["sound.wav", "tone.ogg", "tone.mp3", "opus.ogg"];
    for (const file of ["icon.png", "large.webp", "mod.json", ...sounds]) {
      items.register({ id: file, file });
    }
    settings.register({
      options: [
        { kind: "number", id: "goal", label: "Goal", default: 1, min: 0, max: 9, step: 1 },
        { kind: "key", id: "toggle", label: "Toggle", default: "F3" },
      ],
    });
    tabs.register({
      id: "main",
      title: { en: "Harvest", de: "Ernte" },
      order: 0,
      panels: [
        { kind: "image", file: "icon.png", alt: "An icon" },
        {
          kind: "metrics",
          title: "Crops",
          fields: [{ label: "Count", source: { kind: "value", key: "count" } }],
        },
      ],
    });
    tabs.extend({ tab: "barn", slot: "bottom", order: 0, panels: [{ kind: "text", text: "Hay" }] });
    ctx.rule("damage.taken", (hit) => ({ amount: hit.amount * 2 }));
    ctx.answer("market.haggle", ({ coins }) => ({ coins: coins + 1 }));
    ctx.on("sample.sent", (received) => sample.echo(received));
    ctx.on("input.pressed", ({ id }) => report(id));
    ctx.on("price.requested", async () => {
      report(await market.price({ coins: 1 }).then((price) => `${price.coins}`, String));
    });
    ctx.on("crop.harvested", () => {
      const count = (save.get<number>("count") ?? 0) + 1;
      save.set("count", count);
      values.set("count", count);
      stage.draw([{ kind: "rect", x: 0.5, y: 0, width: 0.25, height: 1 }]);
      report(`${count}`);
    });
  },
});
