// The game's events: who listens to each, and the last of those that are retained.

import { type Decoder, decoder } from "./codecs.ts";
import * as handlers from "./handlers.ts";
import { type Frame, requestBytes, viewOf } from "./pipe.ts";
import { cursor, readVarint } from "./wire.ts";

interface Channel {
  readonly name: string;
  /** Replaced and never changed, so a handler can add or remove others as it runs. */
  listeners: readonly handlers.Handler[];
  /** A kit's, which sees each event before the listeners do. */
  observer?: (event: never) => void;
  decode?: Decoder;
}

/** What a kit does when a mod starts to listen to one of its events. */
export const onListen = new Map<string, () => void>();

const byName = new Map<string, Channel>();
const byNumber = new Map<number, Channel>();
const latestByName = new Map<string, unknown>();
let retainedVersion = 0;
/** The dispatch's events, and where those that have not been reached begin. */
let currentBatch: Frame | undefined;
let unreached = 0;

function channelOf(name: string): Channel {
  let channel = byName.get(name);
  if (!channel) byName.set(name, channel = { name, listeners: [] });
  return channel;
}

function decoderOf(channel: Channel): Decoder {
  return channel.decode ??= decoder("event", channel.name);
}

export function on(event: string, run: unknown): () => void {
  const name = String(event);
  const [handler, number] = handlers.register("ctx.on", { event: name }, run);
  const channel = channelOf(name);
  byNumber.set(number, channel);
  channel.listeners = [...channel.listeners, handler];
  onListen.get(name)?.();
  return () => {
    channel.listeners = channel.listeners.filter((other) => other !== handler);
    handlers.unregister(handler.id);
  };
}

export function setRetainedVersion(version: number): void {
  if (version !== retainedVersion) latestByName.clear();
  retainedVersion = version;
}

export function latest(event: string): unknown {
  const name = String(event);
  if (!latestByName.has(name)) {
    const [payload] = decodeAll(name, requestBytes({ kind: "latest", name }).slice());
    latestByName.set(name, payload);
  }
  return latestByName.get(name);
}

/** Shows `observer` the recent events of this name, and from now on each as it is reached. */
export function observe<Event>(name: string, observer: (event: Event) => void): void {
  const reply = requestBytes({ kind: "history", name }).slice();
  const [channel, number] = [channelOf(name), viewOf(reply).getUint32(0, true)];
  const recent = decodeAll(name, reply.subarray(4)) as Event[];
  // The history runs to the end of this dispatch.
  forEachUnreached((other) => other === number && recent.pop());
  recent.forEach((event) => observer(event));
  byNumber.set(number, channel);
  channel.observer = observer;
}

/** Returns the number of the dispatch's events that follow the one being handled. */
export function countUnhandledEvents(): number {
  let count = 0;
  forEachUnreached(() => count++);
  return count;
}

function forEachUnreached(visit: (number: number) => unknown): void {
  if (currentBatch) forEach(currentBatch.bytes, unreached, currentBatch.end, visit);
}

export function dispatch(frame: Frame, first: number): void {
  const { bytes, view } = currentBatch = frame;
  let lastNumber = 0, channel: Channel | undefined;
  forEach(bytes, first, frame.end, (number, start, end) => {
    if (number !== lastNumber || channel === undefined) channel = byNumber.get(lastNumber = number);
    if (channel === undefined) return;
    const { listeners, observer } = channel;
    if (listeners.length === 0 && observer === undefined) return;
    unreached = end;
    const event = decoderOf(channel)(bytes, view, start, end);
    observer?.(event as never);
    handlers.nextEvent();
    for (let index = 0; index < listeners.length; index++) {
      const handler = listeners[index];
      if (channel.listeners === listeners || channel.listeners.includes(handler)) {
        handlers.invoke(handler, event);
      }
    }
  });
  currentBatch = undefined;
}

function decodeAll(name: string, bytes: Uint8Array): unknown[] {
  const [view, events] = [viewOf(bytes), [] as unknown[]];
  forEach(bytes, 0, bytes.length, (_number, start, end) => {
    events.push(decoderOf(channelOf(name))(bytes, view, start, end));
  });
  return events;
}

/** Each event is a field of protobuf: its number, a length, then its payload. */
function forEach(
  bytes: Uint8Array,
  at: number,
  end: number,
  visit: (number: number, start: number, end: number) => unknown,
): void {
  while (at < end) {
    const number = readVarint(bytes, at) >>> 3;
    const length = readVarint(bytes, cursor.at);
    const start = cursor.at;
    visit(number, start, at = start + length);
  }
}
