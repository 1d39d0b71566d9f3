// The island: its ground, and what waits at each place.

export interface Cell {
  x: number;
  y: number;
}

/** What arriving somewhere brings, by the ids of the catalogue. */
export interface Place extends Cell {
  name: string;
  finds: string[];
  grants?: string[];
  recipes?: string[];
  plan?: string;
  moment?: string;
  /** A creature that may be tamed here. */
  tame?: string;
}

const GROUND = [
  "~~~~~~~~~~~~~~~~~~~~~~~~",
  "~~~~~~~~....~~~~~^^^~~~~",
  "~~~~~...,,,,..~^^***^~~~",
  "~~~..,,TTTT,,,,^^***^^~~",
  "~~.,,TTTTTTT,,^^^^*^^^~~",
  "~~.,TTTTTTTT,,,^^^^^##~~",
  "~..,,TTTTT,,,,,,^^^###~~",
  "~.,,,,TT,,,==,,,,,####~~",
  "~.,,,,,,,,=oo=,,,,,##.~~",
  "~..,,,,,,,=oo=,,TT,,,.~~",
  "~~..,,,,,,,==,,TTTT,..~~",
  "~~~...,,,,,,,,,,TT,..~~~",
  "~~~~~......,,,.....~~~~~",
  "~~~~~~~~~~.....~~~~~~~~~",
];

const BLOCKS: Readonly<Record<string, string>> = {
  "~": "water",
  "o": "water",
  ".": "sand",
  ",": "turf",
  "T": "palm",
  "=": "clay",
  "^": "granite",
  "*": "snow",
  "#": "basalt",
};

export const WIDTH = GROUND[0].length;
export const HEIGHT = GROUND.length;

/** In the order of the tour that hits take. */
export const PLACES: readonly Place[] = [
  {
    name: "Landing",
    x: 3,
    y: 10,
    finds: ["driftwood", "crab", "canoe"],
    grants: ["minimap"],
    moment: "ashore",
  },
  {
    name: "Palm grove",
    x: 7,
    y: 4,
    finds: ["fibre", "rope", "parrot", "gecko"],
    grants: ["recipes"],
    recipes: ["rope", "lantern"],
    plan: "hut",
    tame: "parrot",
  },
  {
    name: "Clay pond",
    x: 10,
    y: 8,
    finds: ["jar", "heron", "ladle"],
    grants: ["map"],
    recipes: ["jar"],
    moment: "standoff",
    tame: "heron",
  },
  {
    name: "Black cliffs",
    x: 20,
    y: 6,
    finds: ["flint", "adze", "lantern"],
    grants: ["markers"],
    recipes: ["adze"],
    plan: "beacon",
  },
  {
    name: "Summit",
    x: 18,
    y: 2,
    finds: ["goat", "hook", "starfall"],
    moment: "summit",
    tame: "goat",
  },
];

/** The id of the block at a cell, unless it is off the map. */
export function blockAt({ x, y }: Cell): string | undefined {
  return BLOCKS[GROUND[y]?.[x]];
}

export function isInPond({ x, y }: Cell): boolean {
  return GROUND[y]?.[x] === "o";
}
