// The other mods, as a test plays them: providers, callers and publishers.

import type { ServiceValue } from "./service_types.ts";

/** Fake providers: for each mod's id, its functions by name. They may throw or be async. */
export type FakeServices = Readonly<
  Record<string, Readonly<Record<string, (argument: ServiceValue) => unknown>>>
>;

/** A message to or from the mod under test. `values` is empty for `undefined`. */
export interface ServiceMessage {
  readonly kind: "request" | "response" | "rejection" | "publication" | "ack";
  readonly peer: string;
  readonly name: string;
  readonly number: number;
  readonly values: readonly unknown[];
}

interface Connection {
  /** Runs the mod's dispatch for `message`. */
  send(message: ServiceMessage): void;
  /** Whether the test that started the mod is still running. */
  isOpen(): boolean;
}

function toValues(value: unknown): unknown[] {
  return value === undefined ? [] : [value];
}

export class TestedServices {
  readonly #fakes: FakeServices;
  readonly #connection: Connection;
  /** All that the mod has sent. */
  readonly #sent: ServiceMessage[] = [];
  readonly #unansweredRequests: ServiceMessage[] = [];
  readonly #replyHandlers = new Map<number, (reply: ServiceMessage) => void>();
  #lastNumber = 0;

  constructor(fakes: FakeServices, connection: Connection) {
    this.#fakes = fakes;
    this.#connection = connection;
  }

  /** Takes a message that the mod has sent. */
  receive(message: ServiceMessage): void {
    this.#sent.push(message);
    if (message.kind === "request") this.#unansweredRequests.push(message);
    else if (message.kind !== "publication") this.#replyHandlers.get(message.number)?.(message);
  }

  /** Answers the mod's oldest request. Returns whether there was one. */
  answerNextRequest(): boolean {
    const request = this.#unansweredRequests.shift();
    if (request) this.#answer(request);
    return request !== undefined;
  }

  listValues(kind: ServiceMessage["kind"], peer: string, name: string): unknown[] {
    const matches = this.#sent.filter((it) =>
      it.kind === kind && it.peer === peer && it.name === name
    );
    return matches.map((it) => it.values[0]);
  }

  /** `onReply` runs when the mod's handlers have settled, which may be during a later action. */
  send(
    message: Pick<ServiceMessage, "kind" | "peer" | "name">,
    value: unknown,
    onReply: (reply: ServiceMessage) => void,
  ): void {
    const number = ++this.#lastNumber;
    this.#replyHandlers.set(number, onReply);
    this.#connection.send({ ...message, number, values: toValues(value) });
  }

  #answer(request: ServiceMessage): void {
    const { peer, name, values } = request;
    const reply = (kind: "response" | "rejection", value: unknown): void => {
      if (!this.#connection.isOpen()) return;
      this.#connection.send({ ...request, kind, values: toValues(value) });
    };
    const reject = (thrown: unknown): void => reply("rejection", `the provider threw ${thrown}`);
    if (!Object.hasOwn(this.#fakes, peer)) return reply("rejection", `${peer} is not installed`);
    if (!Object.hasOwn(this.#fakes[peer], name)) {
      return reply("rejection", `${peer} does not provide ${JSON.stringify(name)}`);
    }
    let result: unknown;
    try {
      result = this.#fakes[peer][name](values[0]);
    } catch (thrown) {
      return reject(thrown);
    }
    if (result instanceof Promise) result.then((value) => reply("response", value), reject);
    else reply("response", result);
  }
}
