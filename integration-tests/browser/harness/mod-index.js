// Publishes generated mods with the real commands, and serves their index on loopback.

import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { runOutrigger } from "./game.js";

/**
 * Creates an empty index, which is served until the test ends.
 * @param {import("node:test").TestContext} test
 */
export async function startIndex(test) {
  const root = mkdtempSync(join(tmpdir(), "outrigger-index-"));
  const directory = join(root, "index");
  mkdirSync(directory);
  const server = createServer((request, response) => {
    const file = join(directory, basename(request.url));
    if (!existsSync(file)) return response.writeHead(404).end();
    const body = readFileSync(file);
    response.setHeader("content-length", body.length);
    if (file.endsWith(".zip")) index.sendArchive(response, body);
    else response.end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => {
    server.close().closeAllConnections();
    rmSync(root, { recursive: true });
  });

  const index = {
    url: `http://127.0.0.1:${server.address().port}/`,
    directory,
    /** A test replaces it to delay or corrupt a download. */
    sendArchive: (response, body) => response.end(body),

    /** Returns a new publisher's key, as its `file` and its public `publisherKey`. */
    async createKey(name) {
      return JSON.parse(await runOutrigger("keygen", join(root, `${name}.key`), "--json"));
    },

    /** Writes a mod whose `setup` has `body`, and returns its directory. */
    writeMod(manifest, body = "") {
      const source = join(root, "sources", manifest.id);
      mkdirSync(source, { recursive: true });
      const complete = { version: "1.0.0", apiVersion: 1, ...manifest };
      writeFileSync(join(source, "mod.json"), JSON.stringify(complete));
      const imports = 'import { defineMod, settings } from "@outrigger/sdk";';
      const main = `${imports} export default defineMod({ setup() { ${body} } });`;
      writeFileSync(join(source, "main.ts"), main);
      return source;
    },

    /** Packs a mod into `outputDirectory`, signed if there is a `key`, and returns the archive. */
    async packMod(manifest, key, outputDirectory = root) {
      const archive = join(outputDirectory, `${manifest.id}-${manifest.version ?? "1.0.0"}.zip`);
      const signing = key ? ["--key", key.file] : [];
      await runOutrigger("pack", index.writeMod(manifest), "--output", archive, ...signing);
      return archive;
    },

    async publishMods(manifests, key) {
      for (const manifest of manifests) await index.packMod(manifest, key, directory);
      await runOutrigger("index", directory);
    },
  };
  return index;
}
