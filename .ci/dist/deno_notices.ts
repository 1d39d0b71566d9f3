// Prints the notices of what is inside Deno, after a list of the crates that come with none.
// Its arguments are the manifest of the `deno` crate, a target, and TypeScript's npm package.

import { heading, linkedCrates, mitLicence, noticeFiles } from "./crates.ts";

/** Deep enough for the C and C++ libraries that a crate carries. */
const DEPTH = 6;
const [manifest, triple, typescript] = Deno.args;

const firstHolders = new Map<string, string>();
const sections: string[] = [];
const lacking: string[] = [];
for (const crate of linkedCrates(triple, ["deno"], ["--manifest-path", manifest])) {
  const name = `${crate.name} ${crate.version}`;
  sections.push(heading(crate));
  if (noticeFiles(crate, 0).length === 0) {
    if (crate.license?.includes("MIT")) sections.push(mitLicence(crate));
    else lacking.push(`  ${name} (${crate.license})`);
  }
  for (const path of noticeFiles(crate, DEPTH)) {
    const file = path.slice(crate.manifest_path.length - "Cargo.toml".length);
    const text = Deno.readTextFileSync(path);
    const first = firstHolders.get(text);
    sections.push(first ? `${file} is the same as ${first}.` : `--- ${file}\n${text}`);
    if (!first) firstHolders.set(text, `${file} of ${name}`);
  }
}

console.log("Deno contains TypeScript and these crates. docs/install.md lists what is left out.");
console.log(`\nThese crates come with no text of their licence:\n${lacking.join("\n")}`);
console.log(`\n${"=".repeat(80)}\nTypeScript\nLicence: Apache-2.0\n`);
for (const file of ["LICENSE.txt", "ThirdPartyNoticeText.txt"]) {
  console.log(Deno.readTextFileSync(`${typescript}/${file}`));
}
console.log(sections.join("\n"));
