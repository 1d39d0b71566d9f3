// What the runtime must know to tell, without asking, that the sidecar would not refuse.

export const config = {
  phase: "load" as "load" | "setup" | "handlers",
  /** How many listeners and timers, and how many waiting queries, a mod may have. */
  handlers: 0,
  queries: 0,
  /** The maximum size of a value between mods, and the default timeout of a request. */
  serviceValueBytes: 0,
  requestTimeoutMs: 0,
  /** The worker reads the real clock and reports its readings. Otherwise it asks for each. */
  usesSystemClock: false,
};
