// `ctx.patch` and `ctx.rule`. The sidecar validates both, and compiles a rule from its text.

import type { Rule } from "../src/rule_types.ts";
import { call } from "./calls.ts";

const { toString: functionToString } = Function.prototype;

let ruleCount = 0;

export function addPatch(name: string, patch: unknown): void {
  call("content.patch", { name, patch });
}

export function addRule(name: string, apply: unknown, parameters: unknown = {}): Rule {
  if (typeof apply !== "function") {
    throw new TypeError(`ctx.rule: apply: must be a function, got ${typeof apply}`);
  }
  call("rules.register", { name: String(name), code: functionToString.call(apply), parameters });
  const index = ruleCount++;
  return { update: (parameters) => void call("rules.update", { index, parameters }) };
}
