// The gRPC side of the peer. It speaks Outrigger's session protocol, so one game drives both.

import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";
import grpc from "@grpc/grpc-js";
import protobuf from "protobufjs";

const RUNNING = 2;
const STARTING = 1;

/** @param {(file: string, onMessage: Function, onExit: Function) => object} startWorker */
export function serve(startWorker) {
  const path = { type: "string" };
  const options = { mods: path, "run-dir": path, child: { type: "boolean" } };
  const { values: flags } = parseArgs({ options, allowPositionals: true });
  const compiled = readFileSync(new URL("node_modules/contract.json", import.meta.url), "utf8");
  const root = protobuf.Root.fromJSON(JSON.parse(compiled));
  const [incoming, outgoing] = ["Game", "Sidecar"].map((from) =>
    root.lookupType(`outrigger.v1.${from}Message`)
  );
  const run = {
    path: "/outrigger.v1.Session/Run",
    requestStream: true,
    responseStream: true,
    requestDeserialize: (bytes) => incoming.toObject(incoming.decode(bytes), { longs: Number }),
    responseSerialize: (message) => outgoing.encode(message).finish(),
  };

  const server = new grpc.Server();
  server.addService(
    { run },
    { run: (stream) => runSession(stream, flags.mods, root, startWorker) },
  );
  const socket = join(flags["run-dir"], "sidecar.sock");
  rmSync(socket, { force: true });
  server.bindAsync(`unix://${socket}`, grpc.ServerCredentials.createInsecure(), () => {});
  process.stdin.on("end", () => process.exit()).resume();
}

function runSession(stream, folder, root, startWorker) {
  const mods = readdirSync(folder).sort().map((name) => ({
    info: JSON.parse(readFileSync(join(folder, name, "mod.json"), "utf8")),
    file: join(folder, name, "peer.mjs"),
  }));
  const [count, item] = ["Count", "Item"].map((name) => root.lookupType(`bench.${name}`));
  /** By ticket, how many mods have yet to answer a hook. */
  const awaited = new Map();
  let generation = 0;
  const list = () =>
    stream.write({ mods: { sidecarPid: process.pid, mods: mods.map((mod) => mod.info) } });

  function start(mod) {
    const worker = { modId: mod.info.id, generation: ++generation };
    const onMessage = ({ calls, isCommit, hook }) => {
      if (!isCommit) {
        calls.forEach((call) => stream.write({ call: { worker, call } }));
        return hook && passOn(worker, hook);
      }
      stream.write({ commit: { worker, calls } });
      mod.info.state = RUNNING;
      list();
    };
    mod.worker = startWorker(mod.file, onMessage, () => {
      stream.write({ withdraw: mod.info.id });
      start(mod);
      list();
    });
    Object.assign(mod.info, { state: STARTING, pid: mod.worker.pid });
  }

  function passOn(worker, { ticket, value }) {
    stream.write({ hookAnswer: { ticket, worker, value: item.encode(value).finish() } });
    awaited.set(ticket, awaited.get(ticket) - 1);
    if (awaited.get(ticket) > 0) return;
    awaited.delete(ticket);
    stream.write({ hookAnswer: { ticket, last: true } });
  }

  const running = () => mods.filter((mod) => mod.info.state === RUNNING);
  const workerOf = ({ modId }) => mods.find((mod) => mod.info.id === modId).worker;
  stream.on("data", (message) => {
    if (message.events) {
      running().forEach((mod) => mod.worker.deliver(message.events));
    } else if (message.delivery) {
      workerOf(message.delivery.worker).deliver({ events: [message.delivery.event] });
    } else if (message.answer) {
      const { worker, number, value } = message.answer;
      workerOf(worker).deliver({ answer: { number, value: count.decode(value) } });
    } else if (message.hook) {
      const { ticket, hook } = message.hook;
      awaited.set(ticket, running().length);
      running().forEach((mod) => mod.worker.deliver({ hook: { ticket, argument: hook.lootRoll } }));
    } else if (message.hello) {
      list();
      mods.forEach(start);
    } else if (message.ping) {
      stream.write({ pong: message.ping });
    }
  });
  stream.on("end", () => stream.end());
}
