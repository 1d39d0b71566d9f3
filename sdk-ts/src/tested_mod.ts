// A mod under test: what the test can send it, and what it has done.

import type { Store } from "./bridge.ts";
import type {
  Json,
  LiveValue,
  OptionValue,
  SettingsChanged,
  Shape,
  TabDeclaration,
} from "./contract.ts";
import type {
  GameAnswers,
  GameCalls,
  GameEvents,
  GameHooks,
  GamePatches,
  GameRules,
} from "./game_types.ts";
import type { ServiceValue } from "./service_types.ts";
import { suite } from "./suite.ts";
import { type FakeServices, type ServiceMessage, TestedServices } from "./tested_services.ts";

/** A value whose fields may be left out at any depth. Those that are become zero, empty or null. */
export type Sparse<Value> = Value extends Uint8Array ? Value | string
  : Value extends readonly (infer Item)[] ? readonly Sparse<Item>[]
  : Value extends object ? { readonly [Key in keyof Value]?: Sparse<Value[Key]> }
  : Value;

/** The names of the declarations that are content. */
type ContentName = keyof GamePatches & keyof GameCalls;

/** A disagreement between the mod's content and the game's, or within the mod's. */
export interface ContentConflict {
  readonly kind: "duplicateKey" | "patchedTwice" | "missingTarget" | "skippedPatch";
  /** The name of the declaration. */
  readonly name: string;
  readonly key: string;
  /** The field that two patches set, or an empty string. */
  readonly field: string;
  /** In load order. An empty id stands for the game. */
  readonly mods: string[];
  readonly message: string;
}

/** What the mod finds when it starts. */
export interface Start {
  /** What it stored in earlier runs. */
  readonly storage?: Readonly<Record<string, unknown>>;
  /** What it wrote to the saved game that is loaded. */
  readonly save?: Readonly<Record<string, unknown>>;
  /** The version of the mod that wrote `save`. By default the current one, if `save` has values. */
  readonly previousVersion?: string;
  /** The game's own entries of content, by the name of their declaration. */
  readonly baseContent?: { readonly [Name in ContentName]?: readonly Sparse<GameCalls[Name]>[] };
  /** The options that the player has set. */
  readonly options?: Readonly<Record<string, OptionValue>>;
  /** Versions for `ctx.mods`, by id. By default it has the dependencies, and no optional one. */
  readonly mods?: Readonly<Record<string, string>>;
  /** The functions that answer its `ctx.request`. A mod that is not listed is absent. */
  readonly services?: FakeServices;
  /** The time, in Unix milliseconds. Noon UTC on 1 January 2030 by default. */
  readonly now?: number;
  /** An integer that chooses the sequence of `Math.random`, and is `save.seed`. */
  readonly seed?: number;
}

type Part<Hook, Key extends string> = Hook extends Record<Key, infer Value> ? Value : never;

interface Made<Name extends keyof GameCalls = keyof GameCalls> {
  readonly name: Name;
  readonly number: number;
  readonly argument: GameCalls[Name];
}

interface Outcome {
  readonly answers: { ticket: number; value: unknown }[];
  readonly calls: Made[];
  readonly logs: string[];
  readonly serviceMessages: ServiceMessage[];
  readonly fault: string | null;
  readonly result: unknown;
}

const MAX_SAVES_IN_A_ROW = 1000;
const MAX_REQUESTS_IN_A_ROW = 100_000;
const MAX_TIME_SCALE = 1000;

/** A running mod. Each method returns once the mod has handled it, and throws if the mod faults. */
export class CoreTestedMod {
  /** What it has logged, one entry for each call of `console`. */
  readonly logs: string[] = [];
  readonly #test = suite.running;
  readonly #subject: number;
  readonly #made: Made[] = [];
  readonly #answered = new Set<Made>();
  /** Each hook that it was asked, and its answer so far. A ticket is a place here. */
  readonly #hooks: { name: unknown; answer?: unknown }[] = [];
  readonly #services: TestedServices;
  #isAnsweringRequests = false;
  #settings: Sparse<SettingsChanged>;
  #unsavedWrite = 0;

  constructor(start: Start) {
    const { storage = {}, options = {}, now = Date.UTC(2030, 0, 1, 12), seed = 0 } = start;
    const { save = {}, previousVersion, baseContent = {}, mods = {} } = start;
    if (!this.#test) throw new Error("startMod: call it inside a test");
    this.#subject = suite.request({ kind: "boot", now }) as number;
    this.#services = new TestedServices(start.services ?? {}, {
      send: (message) => void this.act({ kind: "service", message }),
      isOpen: () => suite.running === this.#test,
    });
    this.#settings = { rate: 1, language: "en", playerName: "Player", options };
    this.act({ kind: "setup", storage, save, previousVersion, baseContent, options, mods, seed });
    this.emit("settings.changed", { resumed: true });
  }

  /** The tabs that it registered, as it declared them. */
  get tabs(): TabDeclaration[] {
    return this.calls("tabs.register");
  }

  /** What its panels show through `values.set`, by key. */
  get values(): Record<string, LiveValue> {
    const latest = new Map(this.calls("values.set").map(({ key, value }) => [key, value]));
    const shown = [...latest].filter(([, value]) => value !== undefined);
    return Object.fromEntries(shown) as Record<string, LiveValue>;
  }

  /** What it last drew over the playfield. */
  get stage(): readonly Shape[] {
    return this.calls("stage.draw").at(-1)?.shapes ?? [];
  }

  /** What it has stored. Pass it to `startMod` to test a restart. */
  get storage(): Record<string, Json> {
    return this.#readStore("storage");
  }

  /** What it has written to the saved game. Pass it to `startMod` to test loading that game. */
  get save(): Record<string, Json> {
    return this.#readStore("save");
  }

  /** The conflicts that the game would report for the mod's content and `baseContent`. */
  get conflicts(): ContentConflict[] {
    return (this.#ask({ kind: "mergeContent" }) as { conflicts: ContentConflict[] }).conflicts;
  }

  /** The entries of this name that the game would have: `baseContent` and the mod's, patched. */
  getContent<Name extends ContentName>(name: Name): GameCalls[Name][] {
    return (this.#ask({ kind: "mergeContent", name }) as { entries: GameCalls[Name][] }).entries;
  }

  /** Applies its rules of this name with the game's evaluator, and returns the whole message. */
  applyRules<Name extends keyof GameRules>(
    name: Name,
    message?: Sparse<Part<GameRules[Name], "argument">>,
  ): Part<GameRules[Name], "argument"> {
    const result = this.act({ kind: "applyRules", name, message: message ?? {} });
    return result as Part<GameRules[Name], "argument">;
  }

  /** Presses a key, and sends `input.pressed` if one of its options is bound to that key. */
  pressKey(key: string): void {
    const options = this.calls("settings.register").flatMap((form) => form.options);
    const bound = options.findLast((option) => {
      if (option.kind !== "key" || key === "") return false;
      const boundKey = this.#settings.options?.[option.id] ?? option.default ?? "";
      return String(boundKey).toLowerCase() === key.toLowerCase();
    });
    if (bound) this.act({ kind: "emit", name: "input.pressed", payload: { id: bound.id } });
  }

  /** Sets how many game milliseconds pass for each one of `advance`. 0 pauses `gameClock`. */
  setTimeScale(scale: number): void {
    if (!(scale >= 0 && scale <= MAX_TIME_SCALE)) {
      throw new TypeError(`setTimeScale: must be from 0 to ${MAX_TIME_SCALE}, got ${scale}`);
    }
    this.act({ kind: "setTimeScale", scale });
  }

  /** The argument of each accepted call of this name, in order, with defaults filled in. */
  calls<Name extends keyof GameCalls>(name: Name): GameCalls[Name][] {
    return this.#made.filter((made): made is Made<Name> => made.name === name)
      .map((made) => made.argument);
  }

  /** Sends an event. Settings that are left out stay as they are. */
  emit<Name extends keyof GameEvents>(name: Name, event?: Sparse<GameEvents[Name]>): void {
    const given: object = event ?? {};
    const payload = name === "settings.changed" ? this.#changeSettings(given) : given;
    this.act({ kind: "emit", name, payload });
  }

  /** Answers its oldest waiting query of this name, which resolves that promise. */
  answer<Name extends keyof GameAnswers>(name: Name, value?: Sparse<GameAnswers[Name]>): void {
    const { number } = this.takePending(name);
    this.act({ kind: "answer", name, number, value: value ?? {} });
  }

  /** Refuses its oldest waiting query of this name, which rejects that promise. */
  refuse(name: keyof GameAnswers, reason: string): void {
    const { number } = this.takePending(name);
    this.act({ kind: "answer", name, number, value: null, refusal: String(reason) });
  }

  /** Asks a hook, and gives the mod's answer. One that waits for something comes in `answers`. */
  ask<Name extends keyof GameHooks>(
    name: Name,
    argument?: Sparse<Part<GameHooks[Name], "argument">>,
  ): Part<GameHooks[Name], "answer"> | undefined {
    const ticket = this.#hooks.push({ name }) - 1;
    this.act({ kind: "ask", name, ticket, argument: argument ?? {} });
    return this.#hooks[ticket].answer as Part<GameHooks[Name], "answer"> | undefined;
  }

  /** What it has answered to a hook, in the order asked. */
  answers<Name extends keyof GameHooks>(name: Name): Part<GameHooks[Name], "answer">[] {
    const answered = this.#hooks.filter((hook) => hook.name === name && "answer" in hook);
    return answered.map((hook) => hook.answer as Part<GameHooks[Name], "answer">);
  }

  /** Calls a function that it provides, as the mod `callerId`. Settles as `ctx.request` would. */
  request<Result = ServiceValue>(
    name: string,
    argument?: unknown,
    callerId = "test",
  ): Promise<Result> {
    const { promise, resolve, reject } = Promise.withResolvers<Result>();
    this.#services.send({ kind: "request", peer: callerId, name }, argument, ({ kind, values }) => {
      if (kind === "response") resolve(values[0] as Result);
      else reject(new Error(`${name}: ${values[0]}`));
    });
    return promise;
  }

  /** The argument of each request that it has made for this function, in order. */
  requests(modId: string, name: string): ServiceValue[] {
    return this.#services.listValues("request", modId, name);
  }

  /** Publishes as the mod `modId`. If a subscriber throws, so does the action during which it did. */
  publish(modId: string, name: string, value?: unknown): void {
    this.#services.send({ kind: "publication", peer: modId, name }, value, ({ values }) => {
      if (values.length > 0) throw new Error(`${values[0]}`);
    });
  }

  /** Each value that it has published under this name, in order. */
  publications(name: string): ServiceValue[] {
    return this.#services.listValues("publication", "", name);
  }

  /** Moves its clock forward, and runs each timer at the time that it is due. */
  advance(ms: number): void {
    if (!(ms >= 0 && ms < Infinity)) throw new TypeError(`advance: must be 0 or more, got ${ms}`);
    let remainingMs: unknown = ms;
    while (remainingMs !== null) remainingMs = this.act({ kind: "advance", ms: remainingMs });
  }

  protected takePending(...names: string[]): { name: string; number: number; argument: unknown } {
    const pending = this.#made.find((made) =>
      names.includes(made.name) && !this.#answered.has(made)
    );
    if (!pending) throw new Error(`the mod has no ${names.join(" or ")} that waits for an answer`);
    this.#answered.add(pending);
    return pending;
  }

  #readStore(store: Store): Record<string, Json> {
    const texts = Object.entries(this.#ask({ kind: "readStore", store }) as Record<string, string>);
    return Object.fromEntries(texts.map(([key, text]) => [key, JSON.parse(text)]));
  }

  #changeSettings(change: Sparse<SettingsChanged>): Sparse<SettingsChanged> {
    const options = { ...this.#settings.options, ...change.options };
    const known = this.calls("settings.register").flatMap((form) => form.options);
    const unknown = Object.keys(options).find((id) => !known.some((option) => option.id === id));
    if (unknown) throw new TypeError(`options: the mod has no option "${unknown}"`);
    return this.#settings = { ...this.#settings, resumed: false, ...change, options };
  }

  /** Also says that its writes are saved, as the game soon would, and answers its requests. */
  protected act(action: object): unknown {
    const result = this.#ask(action);
    for (let saves = 0; this.#unsavedWrite > 0 && saves < MAX_SAVES_IN_A_ROW; saves++) {
      const payload = { writeId: this.#unsavedWrite };
      this.#unsavedWrite = 0;
      this.#ask({ kind: "emit", name: "storage.saved", payload });
    }
    if (!this.#isAnsweringRequests) this.#answerRequests();
    return result;
  }

  #answerRequests(): void {
    this.#isAnsweringRequests = true;
    try {
      for (let count = 0; this.#services.answerNextRequest(); count++) {
        if (count === MAX_REQUESTS_IN_A_ROW) {
          throw new Error(`the mod made more than ${count} requests in a row`);
        }
      }
    } finally {
      this.#isAnsweringRequests = false;
    }
  }

  #ask(action: object): unknown {
    if (suite.running !== this.#test) {
      throw new Error("this mod ended with the test that started it");
    }
    const outcome = suite.request({ kind: "act", subject: this.#subject, action }) as Outcome;
    for (const line of outcome.logs) this.logs.push(line);
    for (const { ticket, value } of outcome.answers) this.#hooks[ticket].answer = value;
    for (const made of outcome.calls) {
      if (made.name === "storage.set") this.#unsavedWrite = made.number;
      this.#made.push(made);
    }
    if (outcome.fault !== null) throw new Error(outcome.fault);
    for (const message of outcome.serviceMessages) this.#services.receive(message);
    return outcome.result;
  }
}
