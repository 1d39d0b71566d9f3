// `EventTarget` and `AbortController` for mods: the engine's classes, without its event loop.

import * as handlers from "./handlers.ts";
import { timerGlobals } from "./timers.ts";

type ListenerArguments = Parameters<EventTarget["addEventListener"]>;

/** Returns the globals, and removes the way to listen to the engine's events on `globalThis`. */
export function createEventGlobals(): Record<string, unknown> {
  const { EventTarget: EngineEventTarget, AbortController, AbortSignal, DOMException } = globalThis;
  const { addEventListener } = EngineEventTarget.prototype;
  // The engine reports a listener's exception as this event.
  globalThis.addEventListener("error", (event) => handlers.fail(event.error));
  // `globalThis` inherits from the engine's class, so only a subclass may have the method.
  Reflect.deleteProperty(EngineEventTarget.prototype, "addEventListener");
  class EventTarget extends EngineEventTarget {
    override addEventListener(...args: ListenerArguments): void {
      if (!(this instanceof EventTarget)) throw new TypeError("Illegal invocation");
      addEventListener.apply(this, args);
    }
  }
  Object.setPrototypeOf(AbortSignal.prototype, EventTarget.prototype);
  AbortSignal.timeout = (delayMs) => {
    const controller = new AbortController();
    const abort = (): void =>
      controller.abort(new DOMException("The operation timed out.", "TimeoutError"));
    timerGlobals.setTimeout(abort, delayMs);
    return controller.signal;
  };
  return { EventTarget };
}
