// Frames to and from the sidecar: a 32-bit length, a kind, then that many bytes of payload.

/** Frames from the sidecar. All but `reply` and `refusal` start a dispatch. */
export const Incoming = {
  load: 1,
  setup: 2,
  events: 3,
  answers: 4,
  hook: 5,
  timer: 6,
  job: 7,
  reply: 8,
  refusal: 9,
  service: 10,
} as const;

/** Frames to the sidecar. The first two and the last two wait for a reply. */
export const Outgoing = {
  call: 1,
  request: 2,
  log: 3,
  enter: 4,
  done: 5,
  thrown: 6,
  post: 7,
  clock: 8,
  timer: 9,
  unregister: 10,
  origin: 11,
  answer: 12,
  jsonAnswer: 13,
  encodedCall: 14,
  service: 15,
} as const;

/** Its payload lies in `bytes`, from `HEADER_BYTES` to `end`. */
export interface Frame {
  readonly bytes: Uint8Array;
  readonly view: DataView;
  end: number;
}

interface Io {
  read(into: Uint8Array): number;
  write(bytes: Uint8Array): number;
  encode(text: string): Uint8Array;
  decode(bytes: Uint8Array): string;
}

export const HEADER_BYTES = 5;
const LOG_CHARACTERS = 16384;
/** Up to this size, a loop copies sooner than a view is made. */
const SHORT_PAYLOAD = 64;
const { parse, stringify } = JSON;

let io: Io;
// The sidecar sends one frame and waits, so a read never holds the start of another. A dispatch's
// frame is still being read while replies come.
const [dispatchInput, replyInput] = [frameOf(65536), frameOf(65536)];
const output = new Uint8Array(16384);
export const outputView = new DataView(output.buffer);
export let flushes = 0;
/** The number of frames that have been queued. */
export let frameCount = 0;

/** How much of the next frame `awaitFrame` has read. */
let arrived = 0;
let isBetweenDispatches = false;
/** How much of `output` waits to be written. */
let queued = 0;

export function open(engine: Io): void {
  io = engine;
}

/** Waits for the start of a frame without blocking. Says whether the pipe is still open. */
export async function awaitFrame(read: (into: Uint8Array) => Promise<number>): Promise<boolean> {
  isBetweenDispatches = true;
  arrived = await read(dispatchInput.bytes);
  isBetweenDispatches = false;
  return arrived > 0;
}

function frameOf(size: number): Frame {
  const buffer = new ArrayBuffer(size);
  return { bytes: new Uint8Array(buffer), view: new DataView(buffer), end: 0 };
}

/** Waits for the frame that starts a dispatch. It is valid until the next. */
export function receiveDispatch(): Frame {
  return receive(dispatchInput);
}

function receive(frame: Frame): Frame {
  const usual = frame.bytes;
  let filled = arrived || io.read(usual);
  arrived = 0;
  while (filled < HEADER_BYTES) filled += io.read(usual.subarray(filled));
  const end = HEADER_BYTES + frame.view.getUint32(0, true);
  if (end > usual.length) (frame = frameOf(end)).bytes.set(usual);
  while (filled < end) filled += io.read(frame.bytes.subarray(filled));
  frame.end = end;
  return frame;
}

/** Queues a small frame, and gives where in `outputView` to write its payload. */
export function reserve(kind: number, size: number): number {
  if (queued + HEADER_BYTES + size > output.length) flush();
  queueHeader(kind, size);
  queued += size;
  return queued - size;
}

function queueHeader(kind: number, size: number): void {
  // Only a debugger's console runs code then.
  if (isBetweenDispatches) throw new Error("the mod is between events; pause in a handler first");
  outputView.setUint32(queued, size, true);
  output[queued + 4] = kind;
  frameCount++;
  queued += HEADER_BYTES;
}

/** Queues a frame of the first `size` bytes. It leaves with the next flush. */
export function queue(kind: number, payload: Uint8Array, size = payload.length): void {
  if (HEADER_BYTES + size > output.length) {
    flush();
    queueHeader(kind, size);
    flush();
    return writeAll(payload.subarray(0, size));
  }
  const at = reserve(kind, size);
  if (size > SHORT_PAYLOAD) return output.set(payload.subarray(0, size), at);
  for (let index = 0; index < size; index++) output[at + index] = payload[index];
}

/** Queues a frame of an id and a text. */
export function queueText(kind: number, id: number, text: string): void {
  const payload = io.encode(`....${text}`);
  viewOf(payload).setUint32(0, id, true);
  queue(kind, payload);
}

export function flush(): void {
  const size = queued;
  queued = 0;
  flushes++;
  if (size > 0) writeAll(output.subarray(0, size));
}

function writeAll(bytes: Uint8Array): void {
  let written = io.write(bytes);
  while (written < bytes.length) written += io.write(bytes.subarray(written));
}

export function sendText(kind: number, text: string): void {
  queue(kind, io.encode(text));
  flush();
}

export function toJson(value: unknown): string {
  return stringify(value, markNonJson) ?? stringify(notJson("undefined"));
}

export function decodeText(bytes: Uint8Array): string {
  return io.decode(bytes);
}

export function parseJson(bytes: Uint8Array): unknown {
  return parse(io.decode(bytes));
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Asks the sidecar for something that does not concern the game. */
export function request(what: object): unknown {
  return parseJson(requestBytes(what));
}

export function requestBytes(what: object): Uint8Array {
  return exchange(Outgoing.request, toJson(what));
}

export function exchange(kind: number, text: string): Uint8Array {
  sendText(kind, text);
  return awaitReply();
}

/** Blocks for the reply to the last frame, which is valid until the next. A rejection throws. */
export function awaitReply(): Uint8Array {
  if (queued > 0) flush();
  const { bytes, end } = receive(replyInput);
  const payload = bytes.subarray(HEADER_BYTES, end);
  if (bytes[4] === Incoming.refusal) throw new TypeError(io.decode(payload));
  return payload;
}

export function log(text: string, level: number): void {
  sendText(Outgoing.log, `${level}${text.slice(0, Math.min(text.length - 1, LOG_CHARACTERS))}`);
}

/** Marks what JSON would silently drop or change, so that the sidecar can refuse it by path. */
function markNonJson(_key: string, value: unknown): unknown {
  switch (typeof value) {
    case "number":
      return value - value === 0 ? value : notJson(`${value}`);
    case "string":
      return value.toWellFormed();
    case "object":
      if (value instanceof Uint8Array) return { "\0bytes": toBase64(value) };
      if (value instanceof Map || value instanceof Set || ArrayBuffer.isView(value)) {
        return notJson(`a ${value.constructor.name}`);
      }
      return value;
    case "boolean":
    case "undefined":
      return value;
    default:
      return notJson(`a ${typeof value}`);
  }
}

function toBase64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

function notJson(description: string): object {
  return { "\0notJson": description };
}
