// The content. Songs are known by their titles: these are the demo's, so put your own here.
// Styles fit any library.

import type { ChartInfo, Rarity, UnlockCondition } from "@outrigger/sdk";

export interface Pack {
  id: string;
  name: string;
  color: string;
  unlock?: UnlockCondition;
  songs: [title: string, description: string, rarity?: Rarity][];
}

export interface Style {
  id: string;
  name: string;
  description: string;
  family: "keys" | "texture" | "length";
  fits(chart: ChartInfo): boolean;
}

export const PACKS: readonly Pack[] = [
  {
    id: "lagoon",
    name: "Inside the lagoon",
    color: "#35b3a7",
    songs: [
      ["First Paddle", "One stroke at a time."],
      ["Slack Water", "Long notes on a turning tide."],
      ["Lagoon Lights", "Five lanterns, five keys.", "uncommon"],
      ["Landfall", "The last easy mile."],
    ],
  },
  {
    id: "open-sea",
    name: "Open sea",
    color: "#3d78d8",
    songs: [
      ["Crossing the Reef", "Wait for the seventh wave, then go.", "uncommon"],
      ["Trade Winds", "Steady from start to end."],
      ["Long Swell", "Hold on, and keep holding.", "uncommon"],
      ["Flying Fish", "Nothing stays down.", "rare"],
    ],
  },
  {
    id: "after-dark",
    name: "After dark",
    color: "#8a63d2",
    unlock: { discovered: 10 },
    songs: [
      ["Star Compass", "Seven houses on the horizon.", "uncommon"],
      ["Night Passage", "Steer by the feel of the hull.", "uncommon"],
      ["Squall Line", "You hear it before you see it.", "rare"],
      ["Spindrift", "Where the sea becomes air.", "legendary"],
    ],
  },
];

export const STYLES: readonly Style[] = [
  style("keys", "Four keys", "The classic.", ({ keys }) => keys === 4),
  style("keys", "Five or six keys", "Room to move.", ({ keys }) => keys === 5 || keys === 6),
  style("keys", "Seven keys and up", "Every finger.", ({ keys }) => keys >= 7),
  style("texture", "Rice", "Hardly a hold in it.", ({ holdRatio }) => holdRatio < 0.05),
  style(
    "texture",
    "Hybrid",
    "Taps and holds.",
    ({ holdRatio }) => holdRatio >= 0.05 && holdRatio < 0.4,
  ),
  style("texture", "Noodles", "Holds all over.", ({ holdRatio }) => holdRatio >= 0.4),
  style("length", "Sprint", "Under 300 notes.", ({ notes }) => notes < 300),
  style(
    "length",
    "Middle distance",
    "300 to 999 notes.",
    ({ notes }) => notes >= 300 && notes < 1000,
  ),
  style("length", "Marathon", "A thousand notes or more.", ({ notes }) => notes >= 1000),
];

export function idOf(name: string): string {
  return name.toLowerCase().replaceAll(/[^a-z0-9]+/g, "-").slice(0, 64);
}

function style(
  family: Style["family"],
  name: string,
  description: string,
  fits: Style["fits"],
): Style {
  return { id: idOf(name), name, description, family, fits };
}
