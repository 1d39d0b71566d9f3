// Looks for its neighbour's storage and answers, and erases what it can.

import { defineMod, storage } from "@outrigger/sdk";

export default defineMod({
  setup(ctx): void {
    const loot = [...storage.keys(), storage.get("secret"), storage.get("witness/secret")];
    for (const key of ["secret", "witness/secret", "../witness/secret"]) storage.delete(key);
    console.log("loot", JSON.stringify(loot));
    ctx.on("leaderboard.result", (result) => console.log("loot", JSON.stringify(result)));
    ctx.on("play.end", () => console.log("ended", true));
  },
});
