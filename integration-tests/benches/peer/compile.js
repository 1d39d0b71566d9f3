// Parses the contract ahead of time, as a studio's build would, so that no start pays for that.

import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import protobuf from "protobufjs";

const at = (path) => fileURLToPath(new URL(path, import.meta.url));
const root = new protobuf.Root();
root.resolvePath = (_origin, file) => {
  if (file.startsWith("google/")) return at(`node_modules/protobufjs/${file}`);
  return at(file.startsWith("outrigger/") ? `../../../proto/${file}` : `../${file}`);
};
root.loadSync(["outrigger/v1/session.proto", "bench.proto"]);
for (const name of ["Event", "Call", "Hook"]) {
  for (const field of root.lookupType(`bench.${name}s`).fieldsArray) {
    const own = new protobuf.Field(field.name, field.id, `.bench.${field.type}`);
    root.lookupType(`outrigger.v1.${name}`).add(own);
  }
}
const contract = root.toJSON();
// The peer reads no option, and needs only the types of a JSON value from Google's files.
const { Value, Struct, ListValue, NullValue } = contract.nested.google.nested.protobuf.nested;
contract.nested.google.nested.protobuf = { nested: { Value, Struct, ListValue, NullValue } };
const definitions = contract.nested.outrigger.nested.v1.nested;
for (const name in definitions) if (definitions[name].extend) delete definitions[name];
writeFileSync(at("node_modules/contract.json"), JSON.stringify(contract));
