// The game's questions to mods.

import { type Decoder, decoder, encodeFrame, type Encoder, encoder, queueFrame } from "./codecs.ts";
import * as handlers from "./handlers.ts";
import { type Frame, Outgoing, queueText, toJson } from "./pipe.ts";

interface Question {
  readonly id: number;
  readonly argument: unknown;
}

const hooks = new Map<number, { name: string; decode?: Decoder }>();

export function answer(hook: string, respond: unknown): () => void {
  const name = String(hook);
  let encode: Encoder | undefined;
  const send = (id: number, value: unknown): void => {
    if (value === undefined || value === null) return queueText(Outgoing.jsonAnswer, id, "");
    encode ??= encoder("hookAnswer", name);
    const size = encodeFrame(id, encode, value);
    if (size > 0) return queueFrame(Outgoing.answer, size);
    queueText(Outgoing.jsonAnswer, id, toJson(value));
  };
  const run = typeof respond !== "function" ? respond : ({ id, argument }: Question): void => {
    const value = respond(argument);
    if (value instanceof Promise) value.then((value) => send(id, value));
    else send(id, value);
  };
  const [{ id }] = handlers.register("ctx.answer", { hook: name }, run);
  hooks.set(id, { name });
  return () => {
    hooks.delete(id);
    handlers.unregister(id);
  };
}

/** The id that the answer must carry, then the argument. */
export function run(handlerId: number, { bytes, view, end }: Frame, at: number): void {
  const hook = hooks.get(handlerId)!;
  const argument = (hook.decode ??= decoder("hook", hook.name))(bytes, view, at + 4, end);
  handlers.invoke(handlers.withId(handlerId), { id: view.getUint32(at, true), argument });
}
