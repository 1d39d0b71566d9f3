import { chat } from "@outrigger/game";
import { defineMod, settings } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    ctx.patch("items.register", { id: "dagger", damage: 4 });
    ctx.rule("damage.taken", (hit) => ({ amount: hit.amount * 2 }));
    settings.register({ options: [{ kind: "key", id: "forge", label: "Forge", default: "F3" }] });
    ctx.on("input.pressed", ({ id }) => chat.say({ text: id }));
    ctx.on("command.typed", ({ text }) => chat.say({ text }));
  },
});
