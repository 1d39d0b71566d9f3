// The process that runs one test file for `outrigger test`. The mod runs in a worker of its own.

import { install, type Worker } from "../src/bridge.ts";
import { suite } from "../src/suite.ts";
// Loaded here, since a test may read only its bundle.
import "../src/game_calls.ts";
import "../src/mod.ts";
import "../src/testing.ts";
import "../src/wasm.ts";
import * as pipe from "./pipe.ts";

const { stdin, stdout, exit, inspect } = Deno;
const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

pipe.open({
  read: (into) => stdin.readSync(into) || exit(0),
  write: (bytes) => stdout.writeSync(bytes),
  encode: (text) => encoder.encode(text),
  decode: (bytes) => decoder.decode(bytes),
});
suite.request = (what) => withBytes(pipe.request(what));
install(
  new Proxy({} as Worker, {
    get(): never {
      throw new Error("only the mod can call the SDK; a test drives it through startMod()");
    },
  }),
);

/** Turns the `bytes` that the sidecar has marked into what the mod gave. */
function withBytes(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const properties = value as Record<string, unknown>;
  if (typeof properties["\0bytes"] === "string") {
    return Uint8Array.fromBase64(properties["\0bytes"]);
  }
  for (const key of Object.keys(properties)) properties[key] = withBytes(properties[key]);
  return value;
}

function show(value: unknown): string {
  return typeof value === "string" ? value : inspect(value, { depth: 8 });
}

// Standard output is the pipe.
const print = (...values: unknown[]): void => pipe.log(`${values.map(show).join(" ")}\n`, 1);
globalThis.console = new Proxy({} as Console, { get: () => print });

function fail(thrown: unknown): void {
  const [message, stack] = thrown instanceof Error ? [thrown, thrown.stack] : [show(thrown), ""];
  pipe.request({ kind: "fail", message: `${message}`, stack: `${stack}` });
}

/** Ends the test that is running, for an error that its function's result would not bring. */
let interrupt: (reason: unknown) => void = () => {};
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  interrupt(event.reason);
});
addEventListener("error", (event) => {
  event.preventDefault();
  interrupt(event.error);
});
addEventListener("beforeunload", (event) => {
  event.preventDefault();
  interrupt(new Error("it waits for a promise that nothing will settle"));
});

function attempt(work: () => unknown): Promise<boolean> {
  const outcome = new Promise((resolve, reject) => {
    interrupt = reject;
    // One more task, in which a rejection that nobody handles comes to light.
    Promise.try(work).then(() => setTimeout(resolve), reject);
  });
  return outcome.then(() => true, (thrown) => (fail(thrown), false));
}

async function runFile(): Promise<void> {
  const { file, filter } = pipe.request({ kind: "ready" }) as { file: string; filter: string };
  // The specifier must stay a plain variable: Deno skips its permission check for literal parts.
  const isLoaded = await attempt(() => import(file));
  for (const test of isLoaded ? suite.tests : []) {
    if (!test.name.includes(filter)) continue;
    pipe.request({ kind: "begin", name: test.name });
    suite.running = test;
    if (await attempt(test.run)) pipe.request({ kind: "pass" });
  }
  pipe.request({ kind: "finish" });
}

runFile();
