// What each kind of dispatch does.

import type { Context, Mod } from "../src/mod.ts";
import * as calls from "./calls.ts";
import * as clock from "./clock.ts";
import { addPatch, addRule } from "./content.ts";
import * as events from "./events.ts";
import * as gameClock from "./game_clock.ts";
import * as handlers from "./handlers.ts";
import * as hooks from "./hooks.ts";
import { setDataVersion } from "./kit.ts";
import { followPlayerLanguage } from "./locale.ts";
import { HEADER_BYTES, Incoming, parseJson, receiveDispatch } from "./pipe.ts";
import { seedRandom } from "./random.ts";
import * as services from "./services.ts";
import { config } from "./config.ts";
import { fire } from "./timers.ts";

/** It follows two clocks, the versions of the retained events and of the kits' data, and a handler's id. */
const BODY = HEADER_BYTES + 28;

interface Load {
  main: string;
  seed: number[];
  saveSeed: number[] | null;
  language: string | null;
  config: Partial<typeof config>;
}

type Identity = Pick<Context, "id" | "version" | "mods">;
type Loader = (specifier: string) => Promise<unknown>;

let isLoading = false;
/** Settles once the mod's files have run. */
export let loading: Promise<void> | undefined;
let mod: Mod;

export function startDispatch(load: Loader): void {
  const frame = receiveDispatch();
  const { bytes, view, end } = frame;
  const handlerId = view.getUint32(HEADER_BYTES + 24, true);
  clock.setTime(
    view.getFloat64(HEADER_BYTES, true),
    view.getFloat64(HEADER_BYTES + 8, true),
    handlers.begin(handlerId),
  );
  const retainedVersion = view.getUint32(HEADER_BYTES + 16, true);
  events.setRetainedVersion(retainedVersion);
  gameClock.setRetainedVersion(retainedVersion);
  setDataVersion(view.getUint32(HEADER_BYTES + 20, true));

  switch (bytes[4]) {
    case Incoming.events:
      return events.dispatch(frame, BODY);
    case Incoming.answers:
      return calls.settle(frame, BODY);
    case Incoming.hook:
      return hooks.run(handlerId, frame, BODY);
    case Incoming.service:
      return services.dispatch(handlerId, bytes.subarray(BODY, end));
    case Incoming.timer:
      return fire(handlerId);
    case Incoming.job:
      return handlers.invoke(handlers.withId(handlerId), bytes.subarray(BODY, end));
    case Incoming.load:
      return startLoading(load, parseJson(bytes.subarray(BODY, end)) as Load);
    case Incoming.setup:
      return setUp(parseJson(bytes.subarray(BODY, end)) as Identity);
  }
}

/** A `data:` URL needs no permission, and the engine would write each one's code to disk. */
export function refuseLateImport(): void {
  if (!isLoading) {
    throw new TypeError("import() works only while the mod loads; move it to the top");
  }
}

export function finishDispatch(): void {
  if (isLoading) throw new TypeError("a top-level await never finished");
  handlers.done();
}

function setUp(identity: Identity): void {
  const context = {
    ...identity,
    // With no prototype, an id such as "constructor" is absent like any other.
    mods: Object.freeze(Object.setPrototypeOf(identity.mods, null)),
    on: events.on,
    latest: events.latest,
    answer: hooks.answer,
    patch: addPatch,
    rule: addRule,
    provide: services.provide,
    request: services.request,
    publish: services.publish,
    subscribe: services.subscribe,
  };
  config.phase = "setup";
  handlers.runSetup(() => mod.setup(context as Context));
  config.phase = "handlers";
}

/** It has only named exports, and none that looks like a mod exported in the wrong way. */
function isLibrary(module: object): boolean {
  const exports = Object.entries(module);
  const isMod = ([name, value]: [string, Partial<Mod> | null]): boolean =>
    name === "default" || name === "setup" || typeof value?.setup === "function";
  return exports.length > 0 && !exports.some(isMod);
}

function startLoading(load: Loader, { main, seed, saveSeed, language, config: given }: Load): void {
  isLoading = true;
  Object.assign(config, given);
  seedRandom(seed, saveSeed);
  followPlayerLanguage(language);
  loading = load(main).then((module) => {
    mod = isLibrary(module as object) ? { setup(): void {} } : (module as { default: Mod }).default;
    if (typeof mod?.setup !== "function") {
      throw new TypeError("the main file needs `export default defineMod({ setup(ctx) { … } })`");
    }
    isLoading = false;
  }).catch(handlers.fail);
}
