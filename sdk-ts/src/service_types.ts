// The types of the services between running mods.

/** A JSON value from another mod. Give a type argument to have the compiler check its uses. */
// deno-lint-ignore no-explicit-any
export type ServiceValue = any;

/** The options of `ctx.request`. */
export interface RequestOptions {
  /** The request rejects after this long: from 1 to 60,000, and 10,000 by default. */
  readonly timeoutMs?: number;
}

/** The part of `ctx` for services. A value is at most 128 KiB of JSON, or `undefined`. */
export interface Services {
  /**
   * Lets the mods that depend on this one call `handler`, until the returned function is called.
   * It may be async. If it throws, the caller's request rejects and this mod runs on.
   */
  provide<Argument = ServiceValue>(
    name: string,
    handler: (argument: Argument, callerId: string) => unknown,
  ): () => void;
  /**
   * Calls a function of a mod in `dependencies` or `optionalDependencies`, and waits for that mod
   * if it is starting. Rejects if the provider is absent, throws, restarts or passes the timeout.
   */
  request<Result = ServiceValue>(
    modId: string,
    name: string,
    argument?: unknown,
    options?: RequestOptions,
  ): Promise<Result>;
  /** Sends `value` to the mods that subscribe to this name. */
  publish(name: string, value?: unknown): void;
  /**
   * Runs `handler` for each publication of a mod in `dependencies` or `optionalDependencies`, until
   * the returned function is called. If it throws, the error is logged and this mod runs on.
   */
  subscribe<Value = ServiceValue>(
    modId: string,
    name: string,
    handler: (value: Value, publisherId: string) => unknown,
  ): () => void;
}
