// A debugger that does what Chrome's does: finds the target, reads the bundle's source map,
// breaks at a line of the TypeScript, and evaluates an expression there.

import { existsSync } from "node:fs";
import { SourceMap } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { findTarget } from "./target.ts";

// deno-lint-ignore no-explicit-any
type Message = any;

const [address, line, expression, resumeFile] = Deno.args;
const socket = new WebSocket(await findTarget(address));
const answers: ((result: Message) => void)[] = [];
const breakpoint = Promise.withResolvers<SourceMap>();

function ask(method: string, params = {}): Promise<Message> {
  return new Promise((resolve) => {
    socket.send(JSON.stringify({ id: answers.push(resolve), method, params }));
  });
}

function originalLine(map: SourceMap, lineNumber: number, columnNumber: number): number {
  const { originalSource, originalLine } = map.findEntry(lineNumber, columnNumber) as Message;
  return originalSource?.endsWith("/a/main.ts") ? originalLine + 1 : 0;
}

async function setBreakpoint({ scriptId, endLine, sourceMapURL }: Message): Promise<void> {
  const payload = await (await fetch(sourceMapURL)).json();
  const index = payload.sources.findIndex((url: string) => url.endsWith("/a/main.ts"));
  if (index < 0) return;
  // VS Code binds a breakpoint by the file's URL, and Chrome shows the embedded text.
  if (payload.sourcesContent[index] !== Deno.readTextFileSync(new URL(payload.sources[index]))) {
    throw new Error("the source map does not hold the text of main.ts");
  }
  const map = new SourceMap(payload);
  const lines = Array.from({ length: endLine }, (_, index) => index);
  const lineNumber = lines.find((index) => originalLine(map, index, 8) === Number(line));
  await ask("Debugger.setBreakpoint", { location: { scriptId, lineNumber } });
  const { result } = await ask("Runtime.evaluate", { expression: "console.log(1)" });
  console.error("console between events:", result.description);
  console.error("breakpoint set");
  breakpoint.resolve(map);
}

async function paused(
  { callFrames: [{ callFrameId, location }], hitBreakpoints }: Message,
): Promise<void> {
  const map = await breakpoint.promise;
  if (hitBreakpoints?.length > 0) {
    const { result } = await ask("Debugger.evaluateOnCallFrame", { callFrameId, expression });
    const at = originalLine(map, location.lineNumber, location.columnNumber);
    console.error(`paused at main.ts:${at} with ${result.value}`);
    while (!existsSync(resumeFile)) await sleep(20);
  }
  await ask("Debugger.resume");
}

socket.onopen = async () => {
  await ask("Runtime.enable");
  await ask("Debugger.enable");
  await ask("Runtime.runIfWaitingForDebugger");
};
socket.onmessage = ({ data }) => {
  const { id, result, method, params } = JSON.parse(data);
  if (id) answers[id - 1](result);
  if (method === "Debugger.paused") paused(params);
  if (method === "Debugger.scriptParsed" && params.sourceMapURL?.startsWith("data:")) {
    setBreakpoint(params);
  }
};
socket.onclose = () => Deno.exit(0);
