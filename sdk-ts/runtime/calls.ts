// Calls and queries. Waiting for the sidecar would be most of a call's cost, so a call that the
// generated encoder accepts is posted instead, while the credit from the last reply lasts.

import { type Decoder, decoder, encodeFrame, type Encoder, encoder, queueFrame } from "./codecs.ts";
import * as handlers from "./handlers.ts";
import {
  awaitReply,
  decodeText,
  type Frame,
  Outgoing,
  parseJson,
  sendText,
  toJson,
} from "./pipe.ts";
import { config } from "./config.ts";

interface Waiting {
  readonly name: string;
  resolve(answer: unknown): void;
  reject(error: Error): void;
}

interface Reply {
  number: number;
  id: number | null;
  /** How much may be posted without exceeding a quota. Null is unlimited. */
  credit: [bytes: number, calls: number] | null;
}

/** The last reply for each function, adjusted for the calls that were posted since. */
const routes = new Map<string, Reply & { encode?: Encoder }>();
/** Oldest first, which is the order of their answers. */
const waiting: Waiting[] = [];
const answerDecoders = new Map<string, Decoder>();

/** Returns the call's id. Throws if the sidecar rejects the call. */
function submit(name: string, argument: unknown, mayPost: boolean): number | null {
  const route = routes.get(name);
  const size = route !== undefined && config.phase === "handlers"
    ? encodeFrame(route.number, route.encode ??= encoder("call", name), argument)
    : 0;
  handlers.markCall();
  if (route === undefined || size === 0) {
    sendText(Outgoing.call, `${name}\n${toJson(argument)}`);
  } else if (mayPost && takeCredit(route, size)) {
    queueFrame(Outgoing.post, size);
    return route.id === null ? null : ++route.id;
  } else {
    queueFrame(Outgoing.encodedCall, size);
  }
  const reply = parseJson(awaitReply()) as Reply;
  routes.set(name, Object.assign(route ?? {}, reply));
  return reply.id;
}

function takeCredit({ credit }: Reply, size: number): boolean {
  if (credit === null) return true;
  if (credit[0] < size || credit[1] < 1) return false;
  credit[0] -= size;
  credit[1]--;
  return true;
}

export function call(name: string, argument: unknown): unknown {
  return submit(name, argument, false);
}

export function post(name: string, argument: unknown): number {
  return submit(name, argument, true) ?? 0;
}

export function ask(name: string, argument: unknown, mayPost = true): Promise<unknown> {
  // The game decides when it answers, so this is an outcome of the query and not a usage error.
  if (waiting.length >= config.queries) {
    const message = `a mod may have at most ${config.queries} queries waiting`;
    return Promise.reject(new Error(`${name}: ${message}; await some of them first`));
  }
  submit(name, argument, mayPost);
  return new Promise((resolve, reject) => waiting.push({ name, resolve, reject }));
}

/** For each: a handler's id, whether it is a rejection, a length, then the answer or the reason. */
export function settle({ bytes, view, end }: Frame, at: number): void {
  while (at < end) {
    const start = at + 9, stop = start + view.getUint32(at + 5, true);
    const isRejection = bytes[at + 4] === 1;
    const { name, resolve, reject } = waiting.shift()!;
    const id = view.getUint32(at, true);
    handlers.nextEvent();
    if (isRejection) {
      const reason = decodeText(bytes.subarray(start, stop));
      handlers.invoke({ id, run: reject }, new Error(`${name}: ${reason}`));
    } else {
      if (!answerDecoders.has(name)) answerDecoders.set(name, decoder("answer", name));
      handlers.invoke({ id, run: resolve }, answerDecoders.get(name)!(bytes, view, start, stop));
    }
    at = stop;
  }
}
