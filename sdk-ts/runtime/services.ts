// Services between mods. What another mod's message runs may throw without ending this worker.

import { config } from "./config.ts";
import * as handlers from "./handlers.ts";
import { exchange, log, Outgoing, parseJson, toJson } from "./pipe.ts";
import { plainJson } from "./wire.ts";

type Kind = "request" | "response" | "rejection" | "publication" | "ack";
type Message = [kind: Kind, peer: string, number: number, value?: unknown];
type Listener = (value: unknown, peer: string) => unknown;

interface Header {
  readonly kind: Kind;
  readonly peer: string;
  readonly name: string;
  readonly number: number;
  readonly timeoutMs?: unknown;
}

interface Topic {
  readonly handlerId: number;
  /** Each subscription has its own object, so one function can be subscribed twice. */
  readonly subscriptions: Set<{ listener: Listener }>;
}

const MAX_NAME_CHARACTERS = 256;
const MAX_ERROR_CHARACTERS = 2000;
const MAX_PLAIN_DEPTH = 32;
const ERROR_LOG_LEVEL = 3;

const topics = new Map<string, Topic>();

/** Keeps a frame small. The sidecar rejects a name long before this length. */
function toName(value: unknown): string {
  return String(value).slice(0, MAX_NAME_CHARACTERS);
}

/** Throws if the sidecar rejects the message. */
function send(header: Header, value: unknown): void {
  // `toJson` is several times slower, and marks what the sidecar must reject.
  const text = value === undefined ? "" : plainJson(value, MAX_PLAIN_DEPTH) ?? toJson(value);
  const json = text.slice(0, config.serviceValueBytes + 1);
  handlers.markCall();
  exchange(Outgoing.service, `${toJson(header)}\n${json}`);
}

function describeError(thrown: unknown): string {
  try {
    const isPlain = typeof thrown === "object" && !(thrown instanceof Error);
    return String(isPlain ? JSON.stringify(thrown) : thrown).slice(0, MAX_ERROR_CHARACTERS);
  } catch {
    return "a value that cannot be shown";
  }
}

function checkFunction(api: string, value: unknown): asserts value is Listener {
  if (typeof value !== "function") {
    throw new TypeError(`${api}: handler: must be a function, got ${typeof value}`);
  }
}

export function provide(functionName: string, handler: unknown): () => void {
  checkFunction("ctx.provide", handler);
  const name = toName(functionName);
  const respond = async ([, peer, number, argument]: Message): Promise<void> => {
    let stage = "threw";
    try {
      const result = await handler(argument, peer);
      stage = "returned an invalid result:";
      send({ kind: "response", peer, name, number }, result);
    } catch (thrown) {
      const reason = `the provider ${stage} ${describeError(thrown)}`;
      send({ kind: "rejection", peer, name, number }, reason);
    }
  };
  const [{ id }] = handlers.register("ctx.provide", { provided: name }, respond);
  return () => handlers.unregister(id);
}

export function request(
  modId: string,
  functionName: string,
  argument?: unknown,
  options?: { timeoutMs?: number },
): Promise<unknown> {
  // Its stack has the mod's line, which an error that is created with the reply would lack.
  const callSite = new Error();
  return new Promise((resolve, reject) => {
    const [peer, name, id] = [toName(modId), toName(functionName), handlers.nextId()];
    const timeoutMs = options?.timeoutMs ?? config.requestTimeoutMs;
    const fail = (reason: unknown): void => {
      const text = typeof reason === "string" ? reason : "the provider gave no reason";
      const error = new Error(`ctx.request: ${peer}/${name}: ${text}`);
      error.stack = `${error}${`${callSite.stack}`.replace(/^Error.*/, "")}`;
      reject(error);
    };
    // The sidecar runs it with no message when the timeout passes.
    const settle = (message?: Message): void => {
      handlers.forget(id);
      if (message === undefined) fail(`timed out after ${timeoutMs} ms`);
      else if (message[0] === "response") resolve(message[3]);
      else fail(message[3]);
    };
    try {
      send({ kind: "request", peer, name, number: id, timeoutMs: Number(timeoutMs) }, argument);
      handlers.add({ id, run: settle });
    } catch (error) {
      fail((error as Error).message);
    }
  });
}

export function publish(topicName: string, value?: unknown): void {
  try {
    send({ kind: "publication", peer: "", name: toName(topicName), number: 0 }, value);
  } catch (error) {
    throw new TypeError(`ctx.publish: ${(error as Error).message}`);
  }
}

export function subscribe(modId: string, topicName: string, listener: unknown): () => void {
  checkFunction("ctx.subscribe", listener);
  const [peer, name] = [toName(modId), toName(topicName)];
  const key = toJson([peer, name]);
  const topic = topics.get(key) ?? createTopic(peer, name);
  const subscription = { listener };
  topics.set(key, topic);
  topic.subscriptions.add(subscription);
  return () => {
    if (!topic.subscriptions.delete(subscription) || topic.subscriptions.size > 0) return;
    topics.delete(key);
    handlers.unregister(topic.handlerId);
  };
}

function createTopic(peer: string, name: string): Topic {
  const subscriptions: Topic["subscriptions"] = new Set();
  const deliver = async ([, , number, value]: Message): Promise<void> => {
    let firstError: string | undefined;
    await Promise.all([...subscriptions].map(async (subscription) => {
      try {
        if (subscriptions.has(subscription)) await subscription.listener(value, peer);
      } catch (thrown) {
        const text = `a handler of ${peer}/${name} threw ${describeError(thrown)}`;
        const frames = thrown instanceof Error ? `${thrown.stack}`.match(/\n {4}at .*/g) : null;
        firstError ??= text;
        log(`${text}${frames?.join("") ?? ""}\n`, ERROR_LOG_LEVEL);
      }
    }));
    send({ kind: "ack", peer, name, number }, firstError);
  };
  const [{ id }] = handlers.register("ctx.subscribe", { subscription: [peer, name] }, deliver);
  return { handlerId: id, subscriptions };
}

export function dispatch(handlerId: number, body: Uint8Array): void {
  handlers.invoke(handlers.withId(handlerId), parseJson(body));
}
