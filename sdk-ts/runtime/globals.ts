// The globals that a mod may see. Everything else is deleted, so a global that a later engine
// adds is closed by default.

import { clockGlobals } from "./clock.ts";
import { createEventGlobals } from "./event_target.ts";
import { seededCrypto } from "./random.ts";
import { defineTemporal } from "./temporal.ts";
import { timerGlobals } from "./timers.ts";

// Left out of the language: what blocks (Atomics, SharedArrayBuffer, WebAssembly) and what would
// differ in a replay (WeakRef, FinalizationRegistry).
const ALLOWED = `
  globalThis undefined NaN Infinity eval isFinite isNaN parseFloat parseInt escape unescape
  decodeURI decodeURIComponent encodeURI encodeURIComponent
  Object Function Array Number BigInt Boolean String Symbol RegExp Promise Proxy Reflect Iterator
  Map Set WeakMap WeakSet JSON Math Intl DisposableStack AsyncDisposableStack
  Error AggregateError EvalError RangeError ReferenceError SuppressedError SyntaxError TypeError
  URIError ArrayBuffer DataView Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array
  Int32Array Uint32Array BigInt64Array BigUint64Array Float16Array Float32Array Float64Array
  structuredClone TextEncoder TextDecoder URL URLSearchParams atob btoa
  AbortController AbortSignal CustomEvent DOMException Event
`;

export function restrictGlobals(console: Console): void {
  const replacements = {
    ...clockGlobals(),
    ...timerGlobals,
    ...createEventGlobals(),
    console,
    crypto: seededCrypto,
    // As a promise job, so that a throw is reported like any other.
    queueMicrotask: (callback: () => void): void => void Promise.resolve().then(() => callback()),
  };
  // This one is inherited. The engine itself calls it, so it is made read-only.
  const { dispatchEvent } = EventTarget.prototype;
  const allowed = new Set(ALLOWED.split(/\s+/));
  for (const name of Object.getOwnPropertyNames(globalThis)) {
    if (!allowed.has(name) && !Reflect.deleteProperty(globalThis, name)) {
      throw new Error(`the global ${name} cannot be removed`);
    }
  }
  Object.assign(globalThis, replacements);
  Object.defineProperty(globalThis, "dispatchEvent", { value: dispatchEvent });
  defineTemporal();
}
