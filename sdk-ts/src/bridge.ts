// The one seam between the SDK and the worker that runs a mod.

/** What the worker does for the SDK. */
export interface Worker {
  /** Makes a call of the contract, and waits while the sidecar checks it. A refusal throws. */
  call(name: string, argument: unknown): unknown;
  /**
   * As `call`, but does not wait if the argument is valid and no quota can be exceeded. Not for a
   * call that the sidecar checks against the mod's declarations. Returns the call's id, if any.
   */
  post(name: string, argument: unknown): number;
  /** Makes a call that the game answers: as `post` does, or as `call` if `mayPost` is false. */
  ask(name: string, argument: unknown, mayPost?: boolean): Promise<unknown>;
  /** Reads something that the sidecar holds for this mod. */
  read(request: ReadRequest): unknown;
  /** Returns the game time in milliseconds. */
  readGameTime(): number;
  /** As the globals, on the game's clock. */
  readonly setGameTimeout: (callback: () => unknown, delayMs?: number) => number;
  readonly setGameInterval: (callback: () => unknown, delayMs?: number) => number;
}

/** The name of one of a mod's key-value stores. */
export type Store = "storage" | "save";

/** What a mod can read from the sidecar. */
export type ReadRequest =
  | { kind: "storedValue"; store: Store; key: string }
  | { kind: "storedKeys"; store: Store }
  | { kind: "option"; key: string }
  | { kind: "saveSeed" | "savePreviousVersion" };

/** What the worker does for each kit, by the kit's name. */
export const kits: Record<string, unknown> = {};

let installed: Worker | undefined;

/** Called once by the worker, before any mod code runs. */
export function install(worker: Worker): void {
  installed ??= worker;
}

/** The worker that runs this mod. */
export function worker(): Worker {
  if (!installed) {
    throw new Error("@outrigger/sdk works inside Outrigger only: try `outrigger dev`");
  }
  return installed;
}

/** Posts a call that has no result. */
export function send(name: string, argument: unknown): void {
  worker().post(name, argument);
}
