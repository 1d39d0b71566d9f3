// Protobuf's primitives, for the codecs that the sidecar generates from the contract.
//
// A reader is given bytes that the sidecar has checked. A writer returns where it stopped, or -1
// for a value that is not plainly valid, which the sidecar is then asked about.

import { decodeText } from "./pipe.ts";

const { fromCharCode } = String;
const { getPrototypeOf, prototype: plainPrototype } = Object;
const { stringify } = JSON;
const toBigInt = BigInt;
const { asIntN, asUintN } = BigInt;
const { floor, fround, log10, round } = Math;

/** Up to this length, a loop is quicker than a call of the engine. */
const SHORT_TEXT = 24;
const POWERS_OF_TEN = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
/** How `stringify` writes a lone surrogate, or a key that starts like one of the pipe's markers. */
const SUSPECT_ESCAPE = /\\ud[89a-f]|"\\u0000/;

/** Where the last varint that was read ends. */
export const cursor = { at: 0 };

export function readVarint(bytes: Uint8Array, start: number): number {
  let at = start, value = 0;
  for (let scale = 1;; scale *= 128) {
    const byte = bytes[at++];
    value += (byte & 127) * scale;
    if (!(byte > 127)) break;
  }
  cursor.at = at;
  if (at - start < 10 || bytes[at - 1] === 0) return value;
  // A negative number is summed by its complement, which stays exact.
  value = 0;
  for (at -= 2; at >= start; at--) value = value * 128 + (~bytes[at] & 127);
  return -value - 1;
}

export function readZigzag(bytes: Uint8Array, at: number): number {
  const first = bytes[at];
  cursor.at = at + 1;
  const half = ((first & 127) >> 1) + (first > 127 ? 64 * readVarint(bytes, at + 1) : 0);
  return first & 1 ? -half - 1 : half;
}

/** Reads a 64-bit varint as a decimal string. */
export function readLong(
  bytes: Uint8Array,
  at: number,
  isSigned: boolean,
  isZigzag: boolean,
): string {
  let bits = 0n;
  for (let shift = 0n, byte = 128; byte > 127; shift += 7n) {
    byte = bytes[at++];
    bits |= toBigInt(byte & 127) << shift;
  }
  cursor.at = at;
  return `${isZigzag ? (bits >> 1n) ^ -(bits & 1n) : isSigned ? asIntN(64, bits) : bits}`;
}

export function readText(bytes: Uint8Array, start: number, end: number): string {
  if (end - start <= SHORT_TEXT) {
    let text = "", at = start;
    while (at < end && bytes[at] < 128) text += fromCharCode(bytes[at++]);
    if (at === end) return text;
  }
  // The engine would drop a leading byte order mark.
  let marks = "";
  const isMark = (at: number): boolean =>
    at < end && bytes[at] === 0xef && bytes[at + 1] === 0xbb && bytes[at + 2] === 0xbf;
  for (; isMark(start); start += 3) marks += "\ufeff";
  return marks + decodeText(bytes.subarray(start, end));
}

/** The shortest decimal that stands for a float, so that a game's 0.1 is 0.1 here. */
export function shortest(float: number): number {
  if (float < 0) return -shortest(-float);
  if (float === floor(float) && float < 1e7) return float;
  const whole = floor(log10(float)) + 1;
  for (let digits = whole < -37 ? 1 : 6; digits < 10; digits++) {
    const scale = POWERS_OF_TEN[digits - whole];
    const near = scale ? round(float * scale) / scale : Number(float.toPrecision(digits));
    if (fround(near) === float) return near;
  }
  return float;
}

export function setEntry(map: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== "__proto__") return void (map[key] = value);
  const open = { enumerable: true, writable: true, configurable: true };
  Object.defineProperty(map, key, { value, ...open });
}

export function isPlain(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && getPrototypeOf(value) === plainPrototype;
}

export function writeVarint(bytes: Uint8Array, at: number, value: number): number {
  if (value < 0) {
    const end = at + 9;
    for (value = -value - 1; at < end; value = floor(value / 128)) {
      bytes[at++] = ~(value % 128) | 128;
    }
    bytes[at] = 1;
    return at + 1;
  }
  for (; value > 0x7fffffff; value = floor(value / 128)) bytes[at++] = value % 128 | 128;
  for (; value > 127; value >>= 7) bytes[at++] = value | 128;
  bytes[at] = value;
  return at + 1;
}

export function writeZigzag(bytes: Uint8Array, at: number, value: number): number {
  const half = value < 0 ? -value - 1 : value;
  bytes[at] = (half % 64) * 2 + (value < 0 ? 1 : 0) + (half > 63 ? 128 : 0);
  return half > 63 ? writeVarint(bytes, at + 1, floor(half / 64)) : at + 1;
}

/** Parses a decimal integer in its canonical form. */
export function parseLong(text: unknown): bigint | undefined {
  const isCanonical = typeof text === "string" && /^(?:0|-?[1-9]\d{0,19})$/.test(text);
  return isCanonical ? toBigInt(text) : undefined;
}

export function writeLong(bytes: Uint8Array, at: number, value: bigint, isZigzag: boolean): number {
  let bits = asUintN(64, isZigzag ? (value << 1n) ^ (value >> 63n) : value);
  for (; bits > 127n; bits >>= 7n) bytes[at++] = Number(bits & 127n) | 128;
  bytes[at] = Number(bits);
  return at + 1;
}

/** Puts the length before a field's bytes, where one byte was left for it. */
export function endField(bytes: Uint8Array, start: number, end: number): number {
  const length = end - start;
  if (length < 128) {
    bytes[start - 1] = length;
    return end;
  }
  const more = length < 1 << 14 ? 1 : 2;
  if (end + more > bytes.length) return -1;
  bytes.copyWithin(start + more, start, end);
  writeVarint(bytes, start - 1, length);
  return end + more;
}

let encoder: TextEncoder | undefined;

export function writeText(bytes: Uint8Array, at: number, text: string): number {
  const { length } = text, start = at + 1;
  if (start + length > bytes.length) return -1;
  if (length <= 2 * SHORT_TEXT) {
    let index = 0;
    for (let code; index < length && (code = text.charCodeAt(index)) < 128; index++) {
      bytes[start + index] = code;
    }
    if (index === length) return endField(bytes, start, start + length);
  }
  if (!text.isWellFormed()) return -1;
  const { read, written } = (encoder ??= new TextEncoder()).encodeInto(text, bytes.subarray(start));
  return read === length ? endField(bytes, start, start + written) : -1;
}

export function writeBytes(bytes: Uint8Array, at: number, value: Uint8Array): number {
  if (at + 1 + value.length > bytes.length) return -1;
  bytes.set(value, at + 1);
  return endField(bytes, at + 1, at + 1 + value.length);
}

/** Whether a text has from `least` to `most` Unicode characters. */
export function hasLength(text: string, least: number, most: number): boolean {
  if (text.length <= most && text.length >= 2 * least - 1) return true;
  const count = text.length > 2 * most ? Infinity : [...text].length;
  return count >= least && count <= most;
}

/** The text of a value that JSON carries unchanged. */
export function plainJson(value: unknown, levels: number): string | undefined {
  if (!hasJsonTypes(value, levels)) return undefined;
  const text = stringify(value);
  // One search of the text is faster than a test of each string and key.
  return text.includes("\\u") && SUSPECT_ESCAPE.test(text) ? undefined : text;
}

function hasJsonTypes(value: unknown, levels: number): boolean {
  if (typeof value === "number") return value - value === 0;
  if (typeof value === "string" || typeof value === "boolean" || value === null) return true;
  return levels > 0 && hasJsonItems(value, levels - 1);
}

function hasJsonItems(value: unknown, levels: number): boolean {
  if (Array.isArray(value)) {
    for (let at = 0; at < value.length; at++) if (!hasJsonTypes(value[at], levels)) return false;
    return true;
  }
  if (!isPlain(value)) return false;
  for (const key in value) {
    const item = value[key];
    if (item !== undefined && !hasJsonTypes(item, levels)) return false;
  }
  return true;
}

export function isId(text: string): boolean {
  return /^[\w.-]{1,64}$/.test(text);
}

export function isColor(text: string): boolean {
  return /^#[\da-fA-F]{6}(?:[\da-fA-F]{2})?$/.test(text);
}
