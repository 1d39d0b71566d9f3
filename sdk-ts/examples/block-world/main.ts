// A world of its own on the codex: blocks, creatures, recipes, plans, skills and an atlas.

import { defineMod, progression, settings, storage } from "@outrigger/sdk";
import { catalogue, COLORS } from "./catalogue.ts";
import { blockAt, type Cell, isInPond, type Place, PLACES } from "./island.ts";

const HITS_PER_STEP = 60;
const TAMING_CHANCE = 0.5;
/** Place names stay out of the form, which the player can read before finding them. */
const TRIPS = ["Stay", "South-west", "North-west", "Inland", "East", "Uphill"];

interface Walker extends Cell {
  /** The position in `PLACES` of the place that it is heading for. */
  goal: number;
}

let walker: Walker;
/** What the player's favourites give, by effect. */
let bonuses: Record<string, number> = {};

export default defineMod({
  setup(ctx): void {
    progression.register(catalogue);
    settings.register({
      options: [{ kind: "choice", id: "travel", label: "Travel", default: "Stay", choices: TRIPS }],
    });
    walker = storage.get<Walker>("walker") ?? { x: 1, y: 11, goal: 0 };
    let [hits, isBot, trip] = [0, false, settings.get<string>("travel")];

    ctx.on("progression.favourites", (favourites) => bonuses = favourites.bonuses);
    ctx.on("play.start", ({ bot }) => {
      [hits, isBot] = [0, bot];
    });
    ctx.on("game.hit", ({ offsetMs }) => {
      // The game would count nothing found for a bot, so the walker must not pass it by.
      if (isBot || offsetMs === null || ++hits % HITS_PER_STEP !== 0) return;
      step(hits / HITS_PER_STEP);
    });
    ctx.on("settings.changed", ({ options: { travel = trip } }) => {
      const goal = TRIPS.indexOf(String(travel)) - 1;
      if (travel !== trip && goal >= 0) {
        walker.goal = goal;
        for (let trek = 1; walker.goal === goal; trek++) step(trek);
      }
      trip = String(travel);
    });
  },
});

/** `trek` counts the steps of this play or trip, with this one. */
function step(trek: number): void {
  const place = PLACES[walker.goal];
  const [dx, dy] = [place.x - walker.x, place.y - walker.y];
  if (Math.abs(dx) > Math.abs(dy)) walker.x += Math.sign(dx);
  else walker.y += Math.sign(dy);

  // The last cell explored is where the player stands.
  for (const y of [1, -1, 0]) {
    for (const x of [1, -1, 0]) see({ x: walker.x + x, y: walker.y + y });
  }
  const mined = Math.random() < (bonuses.loot ?? 0) ? 2 : 1;
  progression.count("steps");
  progression.count("trek", trek);
  progression.count("mined", mined);
  progression.train("mining", mined);
  if (isInPond(walker)) progression.award("wet-feet");
  if (walker.x === place.x && walker.y === place.y) {
    arrive(place);
    walker.goal = (walker.goal + 1) % PLACES.length;
  }
  storage.set("walker", walker);
}

function see(cell: Cell): void {
  const block = blockAt(cell);
  if (!block) return;
  progression.discover(block);
  progression.explore({ map: "island", ...cell, color: COLORS.get(block)! });
}

function arrive({ finds, grants = [], recipes = [], plan, moment, tame }: Place): void {
  for (const id of finds) progression.discover(id);
  for (const id of grants) progression.grant(id);
  for (const id of recipes) progression.reveal(id);
  if (plan) progression.givePlan(plan);
  if (moment) progression.remember(moment);
  if (tame) {
    progression.train("taming");
    if (Math.random() < TAMING_CHANCE + (bonuses.taming ?? 0)) progression.count("tamed");
  }
}
