// The healthy neighbour. It counts what it is sent, and has things that others might want.

import { defineMod, leaderboard, ratings, storage, tabs } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    tabs.register({ id: "main", title: "Well", order: 0, panels: [{ kind: "text", text: "Yes" }] });
    const columns = [{ id: "secret", label: "Secret" }];
    ratings.register({ id: "private", name: "Private", columns, compute: () => ({ secret: 1 }) });
    console.log("found", JSON.stringify(storage.get("secret") ?? null));
    storage.set("secret", "kept");

    const seen = { starts: 0, hits: 0, gaps: 0 };
    let lastSeq: number | undefined;
    ctx.on("play.start", () => seen.starts++);
    ctx.on("events.dropped", () => seen.gaps++);
    ctx.on("game.hit", ({ seq }) => {
      if (seq !== (lastSeq ?? seq - 1) + 1) seen.gaps++;
      lastSeq = seq;
      seen.hits++;
    });
    // It reports only once the game has answered it too.
    ctx.on("play.end", ({ chartId }) => leaderboard.best(chartId));
    ctx.on("leaderboard.result", () => console.log("seen", JSON.stringify(seen)));
  },
});
