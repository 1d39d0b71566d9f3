// The content. A word is written with hyphens between its parts, and has its meaning beside it.

import type { Rarity, UnlockCondition } from "@outrigger/sdk";

export type Meanings = Readonly<Record<string, string>>;

export interface Theme {
  id: string;
  name: string;
  color: string;
  unlock?: UnlockCondition;
  words: Partial<Record<Rarity, Meanings>>;
}

export const PREFIXES: Meanings = {
  be: "Makes it so, all over.",
  counter: "Against, or to match.",
  en: "Puts into.",
  fore: "In front, or ahead of time.",
  inter: "Between.",
  mis: "Wrongly.",
  out: "Away from the middle.",
  over: "Above, across, or too much.",
  pre: "Before.",
  re: "Again.",
  sub: "Below the surface.",
  un: "Not, or the other way round.",
  under: "Beneath.",
};

export const SUFFIXES: Meanings = {
  able: "That can be.",
  er: "One who does, or a thing that does.",
  ful: "Full of.",
  ing: "The doing of it.",
  ish: "Somewhat like, or fond of.",
  less: "Without.",
  let: "A small one.",
  ment: "The act, or what comes of it.",
  ness: "The state of being so.",
  ship: "The standing of one who is.",
  ward: "In the direction of.",
};

export const THEMES: readonly Theme[] = [
  {
    id: "harbour",
    name: "Harbour",
    color: "#3b8fc4",
    unlock: { discovered: 0 },
    words: {
      common: {
        "un-load": "To take the cargo off.",
        "re-float": "To get a grounded boat back on the water.",
        "wind-less": "So still that the sails hang.",
      },
      uncommon: {
        "out-rigg-er": "The float that keeps a canoe upright.",
        "sea-ward": "Away from the shore.",
        "un-sink-able": "A promise best not made.",
      },
      rare: {
        "fore-castle": "The deck at the bow, and the bunks below it.",
        "out-haul": "The line that stretches a sail along its boom.",
        "lee-ward": "On the side that the wind leaves by.",
      },
      legendary: { "un-fathom-able": "Deeper than any line that was ever let down." },
    },
  },
  {
    // It has one rare word, too few for a quest.
    id: "orchard",
    name: "Orchard",
    color: "#5aa552",
    words: {
      common: {
        "re-plant": "To give a tree a second home.",
        "fruit-ful": "Bent low by the crop.",
        "seed-less": "All flesh and no pips.",
      },
      uncommon: {
        "over-ripe": "A day past perfect.",
        "under-growth": "What thrives in the shade of trees.",
        "leaf-let": "One blade of a compound leaf.",
      },
      rare: { "over-winter-ing": "Waiting out the cold." },
    },
  },
  {
    id: "workshop",
    name: "Workshop",
    color: "#c9803a",
    unlock: { discovered: 12 },
    words: {
      common: {
        "re-build": "To make it once more, and better.",
        "mis-fit": "A part for some other machine.",
        "weld-er": "One who sews with fire.",
      },
      uncommon: {
        "pre-heat": "To warm the metal before the work.",
        "un-work-able": "Fine on paper.",
        "sharp-ness": "What a whetstone gives.",
      },
      rare: {
        "counter-sink": "To widen a hole so that the screw lies flush.",
        "under-cut": "A notch beneath an edge.",
        "mis-align-ment": "Why the drawer sticks.",
      },
    },
  },
  {
    id: "weather",
    name: "Weather",
    color: "#7f8fd6",
    unlock: { discovered: 30 },
    words: {
      common: {
        "over-cast": "Grey from edge to edge.",
        "cloud-less": "Blue from edge to edge.",
        "dark-ness": "What comes before the storm does.",
      },
      uncommon: {
        "fore-cast-er": "One who is blamed for the rain.",
        "out-burst": "A minute of hail.",
        "sky-ward": "Where everyone looks at the first drop.",
      },
      rare: {
        "be-calm": "To leave a ship with no wind.",
        "be-fog": "To wrap in mist.",
        "cloud-let": "A puff on its own.",
      },
    },
  },
  {
    id: "library",
    name: "Library",
    color: "#b5609b",
    unlock: { discovered: 50 },
    words: {
      common: {
        "re-read": "To visit an old friend.",
        "pre-view": "The first pages, for free.",
        "print-er": "One with ink under the nails.",
      },
      uncommon: {
        "mis-quote": "To improve on what was said.",
        "book-ish": "Happiest between the shelves.",
        "fore-word": "The part that is read last.",
      },
      rare: {
        "inter-leave": "To bind blank pages among the printed ones.",
        "sub-text": "What the lines leave unsaid.",
        "author-ship": "Whose name goes on the spine.",
      },
    },
  },
  {
    id: "journey",
    name: "Journey",
    color: "#c7a23c",
    unlock: { sets: ["harbour"] },
    words: {
      common: {
        "un-pack": "To admit that the trip is over.",
        "home-ward": "The shorter half of the road.",
        "rest-less": "Already looking at the map.",
      },
      uncommon: {
        "out-post": "The last roof for many miles.",
        "wander-er": "One with no timetable.",
        "over-land": "By the slow way.",
      },
      rare: {
        "inter-change": "Where roads trade travellers.",
        "en-camp-ment": "A town for one night.",
        "mis-adventure": "The story that gets told afterwards.",
      },
    },
  },
];
