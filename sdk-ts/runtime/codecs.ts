// The code that reads and writes one message type. The sidecar generates each when it is first used.

import { queue, request } from "./pipe.ts";
import * as wire from "./wire.ts";

export type Decoder = (bytes: Uint8Array, view: DataView, start: number, end: number) => unknown;
/** Returns where the message ends, or -1 unless the value is plainly valid. */
export type Encoder = (value: unknown, bytes: Uint8Array, view: DataView, start: number) => number;

/** A larger message goes as JSON. Pages that are never written take no memory. */
const SCRATCH_BYTES = 512 << 10;
const Compiled = Function;

let scratch: { bytes: Uint8Array; view: DataView } | undefined;
/** A getter in the value may make a call of its own. */
let isEncoding = false;

export function decoder(of: "event" | "answer" | "hook", name: string): Decoder {
  return compile(of, name) as Decoder;
}

export function encoder(of: "call" | "hookAnswer", name: string): Encoder {
  return compile(of, name) as Encoder;
}

function compile(of: string, name: string): unknown {
  return new Compiled("wire", request({ kind: "codec", of, name }) as string)(wire);
}

/**
 * Encodes `id` and `value` for `queueFrame`, and returns their size. Returns 0 if the encoder
 * cannot prove the value valid.
 */
export function encodeFrame(id: number, encode: Encoder, value: unknown): number {
  if (isEncoding) return 0;
  if (!scratch) {
    const buffer = new ArrayBuffer(SCRATCH_BYTES);
    scratch = { bytes: new Uint8Array(buffer), view: new DataView(buffer) };
  }
  const { bytes, view } = scratch;
  isEncoding = true;
  let size;
  try {
    size = encode(value, bytes, view, 4);
  } finally {
    isEncoding = false;
  }
  view.setUint32(0, id, true);
  return Math.max(size, 0);
}

/** Queues the frame that `encodeFrame` has just encoded. */
export function queueFrame(kind: number, size: number): void {
  queue(kind, scratch!.bytes, size);
}
