// Everything that the island holds.

import type { CatalogueDeclaration, EntryDeclaration, Quantity } from "@outrigger/sdk";
import { HEIGHT, PLACES, WIDTH } from "./island.ts";

type Row = [
  id: string,
  name: string,
  color: string,
  text: string,
  more?: Partial<EntryDeclaration>,
];

/** What stands for an entry in a schematic. */
const BLOCK_IDS: Readonly<Record<string, string>> = {
  water: "minecraft:water",
  sand: "minecraft:sand",
  turf: "minecraft:moss_block",
  palm: "minecraft:jungle_planks",
  clay: "minecraft:terracotta",
  lantern: "minecraft:lantern",
};

const blocks = category("blocks", [
  ["water", "Water", "#3a86c8", "It gets everywhere and holds up nothing but boats."],
  ["sand", "Sand", "#e3cd8f", "Warm on top, cool a hand deep."],
  ["turf", "Turf", "#7db85c", "Springy ground that takes a tent peg well."],
  ["palm", "Palm wood", "#3f8248", "Light, stringy and slow to rot."],
  ["clay", "Clay", "#b9785a", "Keeps any shape, and after a fire keeps it for good."],
  ["granite", "Granite", "#8d9099", "The bones of the island.", { rarity: "uncommon" }],
  ["basalt", "Basalt", "#4a4657", "It cooled in six-sided columns.", { rarity: "uncommon" }],
  ["snow", "Snow", "#eef3f8", "Nobody on the beach believes in it.", { rarity: "rare" }],
]);

const items = category("items", [
  ["driftwood", "Driftwood", "#b39b7d", "It has travelled farther than you."],
  ["fibre", "Husk fibre", "#a9853f", "Combed from the shell of a coconut."],
  ["flint", "Flint", "#66707a", "Breaks to an edge, and sparks."],
  ["rope", "Rope", "#cfa85c", "Three strands, each twisted against the lay.", { family: "made" }],
  ["jar", "Jar", "#c4694a", "Carries a day of water.", { family: "made" }],
  ["adze", "Adze", "#7c8a96", "Hollows a trunk into a hull.", { family: "made" }],
  ["lantern", "Lantern", "#f0b13e", "A flame in a pierced jar.", {
    family: "made",
    rarity: "rare",
  }],
  ["starfall", "Starfall iron", "#9a7cf0", "It was still warm.", { rarity: "legendary" }],
]);

const creatures = category("creatures", [
  ["crab", "Robber crab", "#d9604c", "Takes whatever shines.", { bonus: { loot: 0.05 } }],
  ["parrot", "Parrot", "#35b37e", "Speaks well of you.", { bonus: { taming: 0.05 } }],
  ["gecko", "Gecko", "#9cc24a", "Good company, and no help at all."],
  ["heron", "Reef heron", "#7fa3b8", "Teaches patience.", { bonus: { taming: 0.03 } }],
  ["goat", "Cloud goat", "#cfc8bd", "Knows every ledge.", {
    rarity: "rare",
    bonus: { loot: 0.08 },
  }],
]);

const constellations = category("constellations", [
  ["canoe", "The Canoe", "#5b6ee1", "Five stars low in the south, never quite level."],
  ["ladle", "The Ladle", "#7a63d2", "It tips over when the rains are due."],
  ["hook", "The Fish Hook", "#4a8fd9", "It pulled the island from the sea.", { rarity: "rare" }],
]);

export const COLORS = new Map(blocks.map(({ id, color }) => [id, color!]));

export const catalogue: CatalogueDeclaration = {
  currencies: [{ id: "shell", name: "Shell" }],
  categories: [
    { id: "blocks", name: "Blocks" },
    { id: "items", name: "Items" },
    { id: "creatures", name: "Creatures", favourite: { cooldownHours: 24 } },
    { id: "constellations", name: "Constellations", favourite: {} },
  ],
  entries: [...blocks, ...items, ...creatures, ...constellations],
  sets: [{
    id: "survey",
    name: "Island survey",
    members: [...blocks, ...items, ...creatures].map(({ id }) => id),
    milestones: [{ count: 8, reward: { shell: 5 } }, { count: 16, reward: { shell: 15 } }],
    quests: [
      {
        id: "blocks",
        title: "Every block",
        criterion: { category: "blocks" },
        reward: { shell: 20 },
      },
      {
        id: "made",
        title: "Everything handmade",
        criterion: { family: "made" },
        reward: { shell: 25 },
      },
    ],
  }],
  statistics: [
    { id: "steps", name: "Steps walked" },
    { id: "mined", name: "Blocks mined" },
    { id: "tamed", name: "Creatures tamed" },
    { id: "trek", name: "Longest trek, in steps", best: true },
  ],
  feats: [
    {
      id: "rambler",
      name: "Rambler",
      description: "Walk 20 steps.",
      goal: { statistic: "steps", count: 20 },
    },
    {
      id: "quarrier",
      name: "Quarrier",
      description: "Mine 100 blocks.",
      goal: { statistic: "mined", count: 100 },
    },
    {
      id: "friend",
      name: "Friend to beasts",
      description: "Tame 3 creatures.",
      goal: { statistic: "tamed", count: 3 },
    },
    { id: "wet-feet", name: "Wet feet", description: "Wade through the pond.", hidden: true },
  ],
  skills: [
    {
      id: "mining",
      name: "Mining",
      description: "Grows with each block.",
      levels: [10, 40, 120, 300, 800],
    },
    { id: "taming", name: "Taming", description: "Grows with each try.", levels: [1, 4, 10, 25] },
  ],
  aptitudes: [
    { id: "sit", name: "Sit", innate: true },
    { id: "recipes", name: "Craft lore", description: "Look up recipes.", feature: "recipes" },
    {
      id: "minimap",
      name: "Bearings",
      description: "See the ground around you.",
      feature: "minimap",
    },
    {
      id: "map",
      name: "Cartography",
      description: "See all that you have explored.",
      feature: "map",
    },
    {
      id: "markers",
      name: "Landmarks",
      description: "See places on your maps.",
      feature: "markers",
    },
  ],
  recipes: [
    { id: "rope", result: { entry: "rope" }, ingredients: amounts({ fibre: 3 }) },
    {
      id: "jar",
      result: { entry: "jar", count: 2 },
      ingredients: amounts({ clay: 4, driftwood: 1 }),
    },
    {
      id: "adze",
      result: { entry: "adze" },
      ingredients: amounts({ basalt: 1, palm: 1, rope: 1 }),
    },
    {
      id: "lantern",
      result: { entry: "lantern" },
      ingredients: amounts({ jar: 1, fibre: 1, flint: 1 }),
    },
  ],
  plans: [
    {
      id: "hut",
      name: "Stilt hut",
      description: "Dry at the highest tide.",
      schematic: "hut.litematic",
    },
    {
      id: "beacon",
      name: "Beacon",
      description: "Calls the canoes home.",
      materials: amounts({ basalt: 40, lantern: 4, starfall: 1 }),
    },
  ],
  maps: [{
    id: "island",
    name: "The island",
    width: WIDTH,
    height: HEIGHT,
    markers: PLACES.map(({ name, x, y, tame }) => ({ name, x, y, entry: tame })),
  }],
  moments: [
    { id: "ashore", text: "You waded ashore.", entries: ["crab"] },
    { id: "standoff", text: "You lost a staring match at the pond.", entries: ["heron", "goat"] },
    { id: "summit", text: "You spent a night above the clouds.", entries: ["goat", "hook"] },
  ],
};

function category(category: string, rows: Row[]): EntryDeclaration[] {
  return rows.map(([id, name, color, description, more]) => (
    { id, category, name, color, description, block: BLOCK_IDS[id], ...more }
  ));
}

function amounts(counts: Record<string, number>): Quantity[] {
  return Object.entries(counts).map(([entry, count]) => ({ entry, count }));
}
