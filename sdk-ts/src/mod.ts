/**
 * Everything that an Outrigger mod can do.
 *
 * Calls are legal in `setup` and in handlers, and `register` and `extend` in `setup` only. A wrong
 * type, an unknown field or a broken bound throws at the call, which then changes nothing. The
 * game's own calls are in `@outrigger/game`.
 *
 * @module
 */

import type { GameEvents, GameHooks, GameLatest, GamePatches, GameRules } from "./game_types.ts";
import type { Rule, RuleFunction, RuleParameters, WidenedParameters } from "./rule_types.ts";
import type { Services } from "./service_types.ts";

export * from "./api.ts";
export type * from "./contract.ts";
export * from "./csv.ts";
export type * from "./game_types.ts";
export * from "./kits/progression.ts";
export * from "./kits/rhythm.ts";
export type * from "./rule_types.ts";
export type * from "./service_types.ts";

/** What the game has. The types of `@outrigger/game` fill this in. */
// deno-lint-ignore no-empty-interface
export interface GameTypes {}

/** A function that answers a hook, at once or by a promise. */
export type HookHandler<Hook> = Hook extends { argument: infer Argument; answer: infer Answer }
  ? (argument: Argument) => Answer | null | void | Promise<Answer | null | void>
  : never;

/** What `setup` is given. */
export interface Context extends Services {
  /** The id in the mod's manifest. */
  readonly id: string;
  /** The version in the mod's manifest. */
  readonly version: string;
  /**
   * The version of each mod in `dependencies` and `optionalDependencies` that is installed, enabled
   * and not blocked, by id. It never changes: the mod restarts instead.
   */
  readonly mods: Readonly<Record<string, string | undefined>>;
  /** Runs `handler` for each event of this name, until the returned function is called. */
  on<Name extends keyof GameEvents>(
    name: Name,
    handler: (event: GameEvents[Name]) => unknown,
  ): () => void;
  /** The last event of a name that the game retains, as of the event being handled, if there is one. */
  latest<Name extends keyof GameLatest>(name: Name): GameLatest[Name] | undefined;
  /**
   * Answers one of the game's hooks, until the returned function is called. `undefined` or `null`
   * is no answer. An answer that breaks a bound is a fault of the mod.
   */
  answer<Name extends keyof GameHooks>(
    name: Name,
    handler: HookHandler<GameHooks[Name]>,
  ): () => void;
  /**
   * Changes an entry of content, whoever declared it. `patch` holds the entry's key and the fields
   * to replace, or `$remove: true`. Legal in `setup` only.
   */
  patch<Name extends keyof GamePatches>(name: Name, patch: GamePatches[Name]): void;
  /**
   * Adds a rule. `apply` is compiled to data and never runs in the mod, so it may use only its two
   * arguments, `const`, `if`, operators and exact `Math` functions. Legal in `setup` only.
   */
  rule<Name extends keyof GameRules, Parameters extends RuleParameters = Record<never, never>>(
    name: Name,
    apply: RuleFunction<GameRules[Name], WidenedParameters<Parameters>>,
    parameters?: Parameters,
  ): Rule<WidenedParameters<Parameters>>;
}

/** A mod: the default export of its main file. */
export interface Mod {
  /** Runs once at start. What it declares appears together when it ends. */
  setup(ctx: Context): unknown;
}

/** Gives a mod its type. Use it as `export default defineMod({ setup(ctx) {} })`. */
export function defineMod(mod: Mod): Mod {
  return mod;
}

/**
 * Returns a handler that runs `task` once at a time. Calls that arrive during a run share one
 * further run, so the last run always sees the latest state and a burst of events costs two.
 */
export function coalesce(task: () => Promise<unknown>): () => Promise<void> {
  let [isRunning, isStale] = [false, false];
  return async () => {
    isStale = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isStale) {
        isStale = false;
        await task();
      }
    } finally {
      isRunning = false;
    }
  };
}
