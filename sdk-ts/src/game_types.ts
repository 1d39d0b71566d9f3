// What the mod's game has: as its contract says, or else the core and both kits.

import type { Answers, Calls, Events, Latest } from "./contract.ts";
import type { GameTypes } from "./mod.ts";

type Of<Key extends string, Default> = GameTypes extends Record<Key, infer Own> ? Own : Default;

/** Each event's payload, by the event's name. */
export type GameEvents = Of<"events", Events>;
/** The events whose last one `ctx.latest` gives. */
export type GameLatest = Of<"latest", Latest>;
/** Each call's argument, by the call's name. */
export type GameCalls = Of<"calls", Calls>;
/** What each query is answered with, by the call's name. */
export type GameAnswers = Of<"answers", Answers>;
/** The `argument` and the `answer` of each hook, by its name. */
export type GameHooks = Of<"hooks", Record<never, never>>;
/** The `argument` of each rule and the names of its `writable` fields, by the rule's name. */
export type GameRules = Of<"rules", Record<never, never>>;
/** A patch for an entry of content, by the name of its declaration. */
export type GamePatches = Of<"patches", Record<never, never>>;
/** One of the game's own tabs. */
export type GameTab = Of<"tabs", "info" | "leaderboard" | "mods">;
