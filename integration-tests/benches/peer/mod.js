// The part of the mod API that the benchmarks use. It has no budget or sandbox, and few checks.

import { pathToFileURL } from "node:url";

const EVENTS = { "game.hit": "hit", "step": "step", "leaderboard.result": "leaderboardResult" };

/**
 * Runs a mod's setup, and returns the function that gives it each message from the game.
 * @param {string} file
 * @param {(message: {calls: object[], isCommit?: boolean, hook?: object}) => void} send
 */
export async function loadMod(file, send) {
  const listeners = { hit: [], step: [], leaderboardResult: [] };
  const queries = new Map();
  let [calls, lastNumber, answerHook] = [[], 0, () => null];
  const flush = (more) => {
    if (more || calls.length > 0) send({ calls, ...more });
    calls = [];
  };
  const post = (call) => void calls.push({ call });
  const numbered = (call) => (calls.push({ number: ++lastNumber, call }), lastNumber);
  const field = ({ label, source }) => ({ label, source: { [source.kind]: source } });
  const panel = (declared) => ({
    [declared.kind]: { ...declared, fields: declared.fields?.map(field) },
  });
  const api = {
    tabs: { register: (tab) => post({ tabsRegister: { ...tab, panels: tab.panels.map(panel) } }) },
    values: {
      set(key, given) {
        if (typeof key !== "string") throw new TypeError("values.set");
        const value = Number.isFinite(given) ? { number: given } : { points: { items: given } };
        post({ valuesSet: { key, value } });
      },
    },
    stage: {
      draw: (shapes) => post({ stageDraw: { shapes: shapes.map((it) => ({ [it.kind]: it })) } }),
    },
    storage: {
      set: (key, value) => numbered({ storageWrite: { key, value: JSON.stringify(value) } }),
    },
    progression: {
      register: (progressionRegister) => post({ progressionRegister }),
      count: (id, amount) => post({ progressionCount: { id, amount } }),
      discover: (id) => post({ progressionDiscover: { id } }),
    },
    leaderboard: { query: (leaderboardQuery) => numbered({ leaderboardQuery }) },
    camera: { shake: (cameraShake) => post({ cameraShake }) },
    wave: { spawn: (waveSpawn) => post({ waveSpawn }) },
    inventory: {
      count: (inventoryCount) =>
        new Promise((resolve) => queries.set(numbered({ inventoryCount }), resolve)),
    },
  };
  const context = {
    on: (name, handler) => listeners[EVENTS[name]].push(handler),
    answer: (_name, handler) => answerHook = handler,
  };
  const { default: setup } = await import(pathToFileURL(file).href);
  setup(context, api);
  flush({ isCommit: true });

  return ({ events, answer, hook }) => {
    if (hook) return flush({ hook: { ticket: hook.ticket, value: answerHook(hook.argument) } });
    if (answer) {
      queries.get(answer.number)(answer.value);
      queries.delete(answer.number);
      return queueMicrotask(flush);
    }
    for (const event of events) {
      for (const name in event) listeners[name]?.forEach((handler) => handler(event[name]));
    }
    flush();
  };
}
