// Returns what it receives, and says how that looked to it.

import { chat, items, sample, type SampleInput, shop, value } from "@outrigger/game";
import { defineMod } from "@outrigger/sdk";

function describe(payload: unknown): void {
  const replace = (_: string, item: unknown): unknown =>
    item instanceof Uint8Array ? [...item] : item;
  chat.say({ text: JSON.stringify(payload, replace) });
}

export default defineMod({
  setup(ctx): void {
    items.register({ id: "axe" });
    ctx.patch("items.register", { id: "dagger", damage: 5 });
    ctx.on("sample.sent", (payload) => {
      if (payload.next) describe(payload);
      sample.echo(payload as SampleInput);
    });
    ctx.on("signal", (names) => describe([names.class, names.field2nd, names.second, names.kind]));
    ctx.on("object.sent", (payload) => value.echo(payload));
    ctx.on("list.sent", (payload) => value.echo(payload));
    ctx.on("number.sent", (payload) => value.echo(payload.value));
    ctx.on(
      "item.shown",
      (item) => shop.price(item).then(shop.report, (error) => describe(error.message)),
    );
    ctx.answer("shop.haggle", (item) => ({ coins: item.damage * 2 }));
    ctx.rule("damage.taken", (hit) => ({
      amount: hit.kind === "fire" ? hit.amount * 2 : 0,
      critical: !hit.critical,
      season: "iceAge",
      label: "burnt",
      bonus: -4,
    }));
  },
});
