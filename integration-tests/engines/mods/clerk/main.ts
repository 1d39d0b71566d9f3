import { berth, horn, logbook, ships } from "@outrigger/game";
import { defineMod, stage, tabs, values } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    console.log('the "clerk" is in');
    ships.register({ name: "Sloop", tons: 40 });
    const fields = [{ label: "Last", source: { kind: "value", key: "last" } }] as const;
    tabs.register({
      id: "ships",
      title: "Ships",
      order: 1,
      panels: [{ kind: "metrics", title: "In port", fields }],
    });
    stage.draw([{ kind: "text", x: 0.5, y: 0.25, text: "Ahoy" }]);

    ctx.on("ship.docked", async (ship) => {
      values.set("last", ship.name);
      horn.sound({ text: ship.name });
      try {
        const { number } = await berth.find(ship);
        logbook.write({ text: `${ship.name} at ${number}` });
      } catch (error) {
        logbook.write({ text: `turned away: ${error}` });
      }
    });
    ctx.answer("toll.set", ({ tons }) => ({ coins: tons / 4 }));
  },
});
