// Runs the real game, with its sidecar and mods, in a temporary folder.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import process from "node:process";
import { promisify } from "node:util";

const ROOT = resolve(import.meta.dirname, "../../..");
const TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
const GAME = join(TARGET, "debug/outrigger-game");
const run = promisify(execFile);
/** Each game's, by the origin of its screen. */
const secrets = new Map();

/** Runs the sidecar's command line, and returns its standard output. */
export async function runOutrigger(...args) {
  return (await run(join(TARGET, "debug/outrigger"), args)).stdout;
}

/** The folder of one of the SDK's example mods. */
export const example = (id) => join(ROOT, "sdk-ts/examples", id);
/** The folder of a mod that exists for these tests. */
export const fixture = (id) => join(import.meta.dirname, "../mods", id);

/**
 * Starts a game that ends with the test.
 * @param {import("node:test").TestContext} test
 * @param {object} options
 * @param {string[]} [options.mods] Folders to install. It returns once none is still starting.
 * @param {Record<string, string>} [options.files] Charts and plays to import, by file name.
 * @param {string[]} [options.flags] More arguments for `serve`.
 */
export async function startGame(test, { mods = [], files = {}, flags = [] } = {}) {
  const home = mkdtempSync(join(tmpdir(), "outrigger-"));
  const [data, modsDir, runDir, inbox] = ["data", "mods", "run", "inbox"].map((name) =>
    join(home, name)
  );
  for (const folder of [modsDir, inbox]) mkdirSync(folder);
  for (const folder of mods) cpSync(folder, join(modsDir, basename(folder)), { recursive: true });

  async function importFiles(files) {
    for (const [name, content] of Object.entries(files)) writeFileSync(join(inbox, name), content);
    await run(GAME, ["import", "--data", data, inbox], { maxBuffer: Infinity });
  }
  if (Object.keys(files).length > 0) await importFiles(files);

  const places = ["--data", data, "--mods", modsDir, "--run-dir", runDir];
  // A loaded machine must not make a well-behaved mod look slow.
  const patience = ["--budget", "setupMs=60000,handlerWallMs=60000,ratingMs=60000"];
  let child, exited, log;
  /** Returns the printed address, once no mod is still starting. */
  async function serve(address) {
    const screen = ["--http", address, "--exit-on-eof"];
    child = spawn(GAME, ["serve", ...places, ...patience, ...screen, ...flags]);
    exited = once(child, "exit");
    log = "";
    child.stderr.on("data", (text) => log += text);
    const printed = await until(() => log.match(/the screen is at (http:\S+)\n/)?.[1], () => log);
    await until(async () => {
      const states = (await grpc("Game/GetState")).mods.map(({ info }) => info.state);
      const started = states.filter((state) => state !== "MOD_STATE_STARTING");
      return started.length === readdirSync(modsDir).length;
    }, () => log);
    return new URL(printed);
  }
  async function stop() {
    child.stdin.end();
    await exited;
  }
  test.after(async () => {
    await stop();
    rmSync(home, { recursive: true });
  });

  /** Calls the game as a tester would, such as `grpc("Game/Select", { chartId: 1 })`. */
  async function grpc(method, request = {}, headers = []) {
    const fetched = join(TARGET, "tools/grpcurl");
    const call = [`unix://${runDir}/game.sock`, `outrigger.v1.${method}`];
    const options = ["-plaintext", "-emit-defaults", "-d", JSON.stringify(request)];
    options.push(...headers.flatMap((header) => ["-H", header]));
    const program = existsSync(fetched) ? fetched : "grpcurl";
    return JSON.parse((await run(program, [...options, ...call], { maxBuffer: Infinity })).stdout);
  }

  const printed = await serve("127.0.0.1:0");
  secrets.set(printed.origin, printed.searchParams.get("secret"));
  return {
    url: printed.origin,
    printed: printed.href,
    dataDir: data,
    modsDir,
    runDir,
    grpc,
    importFiles,
    stop,
    /** Starts the game again on the same port. */
    restart: () => stop().then(() => serve(printed.host)),
    pid: () => child.pid,
    log: () => log,
  };
}

/**
 * Adds its game's secret to an address.
 * @param {string} url
 */
export function withSecret(url) {
  const address = new URL(url);
  if (secrets.has(address.origin)) address.searchParams.set("secret", secrets.get(address.origin));
  return address.href;
}

/**
 * Waits for `probe` to give something truthy, and returns that.
 * @param {() => unknown} probe
 * @param {() => string} [explain] What to report if it never does.
 */
export async function until(probe, explain = () => String(probe)) {
  const deadline = Date.now() + 60_000;
  while (Date.now() < deadline) {
    const found = await probe();
    if (found) return found;
    await new Promise((wake) => setTimeout(wake, 40));
  }
  throw new Error(`gave up waiting: ${explain()}`);
}
