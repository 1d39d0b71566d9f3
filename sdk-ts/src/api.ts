// The functions that mods of every game call. Their arguments' types and bounds come from the contract.

import { send, type Store, worker } from "./bridge.ts";
import type {
  Json,
  LiveValue,
  OptionValue,
  SettingsDeclaration,
  Shape,
  TabDeclaration,
  TabExtension,
  TextFile,
} from "./contract.ts";
import type { GameTab } from "./game_types.ts";

/** The game's tabs. Not open to skins and map scripts. */
export const tabs = {
  /** Adds a tab: at most 4 for a mod, and 12 for all mods. */
  register(tab: TabDeclaration): void {
    worker().call("tabs.register", tab);
  },
  /** Adds panels to one of the game's tabs: at most 4 times for a mod, and 24 for all mods. */
  extend(extension: TabExtension & { tab: GameTab }): void {
    worker().call("tabs.extend", extension);
  },
};

/** Values that panels show live, through a source of kind `value`. */
export const values = {
  /** Sets one of at most 256 keys, or clears it with `null`. */
  set(key: string, value: LiveValue | null): void {
    send("values.set", { key, value: value ?? undefined });
  },
};

/** The playfield. Needs `"permissions": ["stage"]`, and shows once the player grants it. */
export const stage = {
  /** Replaces the mod's layer. The game draws the latest one each frame. */
  draw(shapes: readonly Shape[]): void {
    send("stage.draw", { shapes });
  },
};

/** Files for the player. Not open to skins and map scripts. */
export const files = {
  /**
   * Offers a text file, which the game saves or copies, once for each click. Legal in a handler of
   * `ui.action`, and after a query that it awaits.
   */
  offer(file: TextFile): void {
    worker().call("files.offer", file);
  },
};

function readValue<Value>(store: Store, key: string): Value | undefined {
  return (worker().read({ kind: "storedValue", store, key }) as Value[])[0];
}

function writeValue(call: `${Store}.set`, key: string, value: unknown): number {
  if (value === undefined) {
    throw new TypeError(`${call}: value: must be a JSON value, got undefined`);
  }
  return worker().post(call, { key, value });
}

/** Private values that the game keeps: 1 MiB in at most 4096 keys. */
export const storage = {
  /** A fresh copy of the value under `key`, if there is one. */
  get<Value = Json>(key: string): Value | undefined {
    return readValue("storage", key);
  },
  /** Stores a JSON value. Returns the `writeId` by which `storage.saved` says it is durable. */
  set(key: string, value: unknown): number {
    return writeValue("storage.set", key, value);
  },
  /** Removes a key. Returns a `writeId`, as `set` does. */
  delete(key: string): number {
    return worker().post("storage.set", { key });
  },
  /** Every key, in order. */
  keys(): string[] {
    return worker().read({ kind: "storedKeys", store: "storage" }) as string[];
  },
};

/**
 * Private values of the current saved game: 1 MiB in at most 4096 keys. A mod that imports `save`
 * restarts whenever the player starts or loads a game.
 */
export const save = {
  /** A fresh copy of the value under `key`, if there is one. */
  get<Value = Json>(key: string): Value | undefined {
    return readValue("save", key);
  },
  /** Stores a JSON value. The game writes it to disk when the player saves. */
  set(key: string, value: unknown): void {
    writeValue("save.set", key, value);
  },
  /** Removes a key. */
  delete(key: string): void {
    send("save.set", { key });
  },
  /** Every key, in order. */
  keys(): string[] {
    return worker().read({ kind: "storedKeys", store: "save" }) as string[];
  },
  /** An integer that the game's seed and the mod's id determine. It seeds `Math.random`. */
  get seed(): number {
    return worker().read({ kind: "saveSeed" }) as number;
  },
  /** The version of the mod that wrote the values that `setup` found, if it found any. */
  get previousVersion(): string | undefined {
    return worker().read({ kind: "savePreviousVersion" }) as string | null ?? undefined;
  },
};

/** Game time, which stops and scales with the game. The global timers stay in real time. */
export const gameClock = {
  /** The game milliseconds since the mod started. */
  now(): number {
    return worker().readGameTime();
  },
  /** Runs `callback` once, after `delayMs` of game time. Returns an id for `clearTimeout`. */
  setTimeout(callback: () => unknown, delayMs?: number): number {
    return worker().setGameTimeout(callback, delayMs);
  },
  /** Runs `callback` every `delayMs` of game time. Returns an id for `clearInterval`. */
  setInterval(callback: () => unknown, delayMs?: number): number {
    return worker().setGameInterval(callback, delayMs);
  },
  /** Cancels a timer, as the global `clearTimeout` does. */
  clearTimeout(id: number | undefined): void {
    clearTimeout(id);
  },
  /** Cancels a timer, as the global `clearInterval` does. */
  clearInterval(id: number | undefined): void {
    clearInterval(id);
  },
};

/** The mod's options, which the player sets in the Mods tab. */
export const settings = {
  /** Declares all of the options. Changes arrive as `settings.changed`. */
  register(declaration: SettingsDeclaration): void {
    worker().call("settings.register", declaration);
  },
  /** The value of a registered option. */
  get<Value extends OptionValue = OptionValue>(id: string): Value {
    return worker().read({ kind: "option", key: id }) as Value;
  },
};
