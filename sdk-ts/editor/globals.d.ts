// The globals that a mod has besides the language's own. There is no `Deno`, `fetch` or DOM.
// deno-lint-ignore-file no-var

/** Writes to the game's log, under the mod's id. */
declare const console:
  & {
    [Method in "log" | "info" | "debug" | "warn" | "error" | "trace" | "table" | "dir"]: (
      ...values: unknown[]
    ) => void;
  }
  & {
    [Method in "group" | "groupEnd" | "count" | "countReset" | "time" | "timeLog" | "timeEnd"]: (
      label?: string,
    ) => void;
  }
  & { assert(condition: unknown, ...values: unknown[]): void };

declare const performance: {
  /** Milliseconds since the mod started. */
  now(): number;
};

// As variables these hide the timers of @types/node, where functions would merge with them.
declare var setTimeout: {
  (handler: (value: void) => unknown, delayMs?: number): number;
  <Arguments extends unknown[]>(
    handler: (...values: Arguments) => unknown,
    delayMs?: number,
    ...values: Arguments
  ): number;
};
declare var setInterval: typeof setTimeout;
declare var clearTimeout: (id: number | undefined) => void;
declare var clearInterval: typeof clearTimeout;
declare function queueMicrotask(callback: () => void): void;
declare function structuredClone<Value>(value: Value): Value;
declare function atob(base64: string): string;
declare function btoa(bytes: string): string;

declare class TextEncoder {
  readonly encoding: "utf-8";
  encode(text?: string): Uint8Array<ArrayBuffer>;
  encodeInto(text: string, into: Uint8Array): { read: number; written: number };
}

declare class TextDecoder {
  constructor(encoding?: string, options?: { fatal?: boolean; ignoreBOM?: boolean });
  readonly encoding: string;
  decode(bytes?: ArrayBuffer | ArrayBufferView, options?: { stream?: boolean }): string;
}

declare class URL {
  constructor(url: string | URL, base?: string | URL);
  static canParse(url: string | URL, base?: string | URL): boolean;
  static parse(url: string | URL, base?: string | URL): URL | null;
  href: string;
  protocol: string;
  username: string;
  password: string;
  host: string;
  hostname: string;
  port: string;
  pathname: string;
  search: string;
  hash: string;
  readonly origin: string;
  readonly searchParams: URLSearchParams;
  toJSON(): string;
}

declare class URLSearchParams {
  constructor(query?: string | Record<string, string> | Iterable<readonly [string, string]>);
  readonly size: number;
  append(name: string, value: string): void;
  delete(name: string, value?: string): void;
  get(name: string): string | null;
  getAll(name: string): string[];
  has(name: string, value?: string): boolean;
  set(name: string, value: string): void;
  sort(): void;
  forEach(callback: (value: string, name: string) => void): void;
  keys(): IterableIterator<string>;
  values(): IterableIterator<string>;
  entries(): IterableIterator<[string, string]>;
  [Symbol.iterator](): IterableIterator<[string, string]>;
}

/** Seeded like `Math.random`, so that a run can be replayed. Do not use it for secrets. */
declare var crypto: {
  getRandomValues<Values extends ArrayBufferView>(array: Values): Values;
  randomUUID(): `${string}-${string}-${string}-${string}-${string}`;
};

declare class DOMException extends Error {
  constructor(message?: string, name?: string);
  readonly code: number;
}

interface EventInit {
  bubbles?: boolean;
  cancelable?: boolean;
  composed?: boolean;
}

declare class Event {
  constructor(type: string, options?: EventInit);
  readonly type: string;
  readonly target: EventTarget | null;
  readonly currentTarget: EventTarget | null;
  readonly bubbles: boolean;
  readonly cancelable: boolean;
  readonly defaultPrevented: boolean;
  preventDefault(): void;
  stopPropagation(): void;
  stopImmediatePropagation(): void;
}

declare class CustomEvent<Detail = unknown> extends Event {
  constructor(type: string, options?: EventInit & { detail?: Detail });
  readonly detail: Detail;
}

interface EventListener {
  (event: Event): unknown;
}

interface EventListenerObject {
  handleEvent(event: Event): unknown;
}

declare class EventTarget {
  addEventListener(
    type: string,
    listener: EventListener | EventListenerObject | null,
    options?: boolean | {
      capture?: boolean;
      once?: boolean;
      passive?: boolean;
      signal?: AbortSignal;
    },
  ): void;
  removeEventListener(
    type: string,
    listener: EventListener | EventListenerObject | null,
    options?: boolean | { capture?: boolean },
  ): void;
  dispatchEvent(event: Event): boolean;
}

declare class AbortSignal extends EventTarget {
  private constructor();
  static abort(reason?: unknown): AbortSignal;
  static any(signals: Iterable<AbortSignal>): AbortSignal;
  static timeout(delayMs: number): AbortSignal;
  readonly aborted: boolean;
  // deno-lint-ignore no-explicit-any
  readonly reason: any;
  onabort: EventListener | null;
  throwIfAborted(): void;
}

declare class AbortController {
  readonly signal: AbortSignal;
  abort(reason?: unknown): void;
}

// The engine has these, and TypeScript 6 has no `lib` for them.

interface Math {
  sumPrecise(numbers: Iterable<number>): number;
}

interface JSON {
  rawJSON(text: string): { readonly rawJSON: string };
  isRawJSON(value: unknown): boolean;
}

interface ErrorConstructor {
  captureStackTrace(target: object, above?: unknown): void;
  stackTraceLimit: number;
}

declare module "*.txt" {
  const text: string;
  export default text;
}

// For the editor. `outrigger check` reads the types from the file's exports.
declare module "*.wasm";

/** What an imported `.wasm` file exports besides functions. There is no global of this name. */
declare namespace WebAssembly {
  interface Memory {
    readonly buffer: ArrayBuffer;
    grow(pages: number): number;
  }
  interface Global {
    value: number | bigint;
  }
  interface Table {
    readonly length: number;
    get(index: number): unknown;
    set(index: number, value?: unknown): void;
    grow(count: number, value?: unknown): number;
  }
}

interface ImportMeta {
  readonly url: string;
}
