// Prints the notices of the crates linked into some of Outrigger's packages, and fails on a licence
// whose terms the archive is not known to meet. Its arguments are a target, the packages joined by
// commas, and then Cargo's feature flags.

import { type Crate, heading, linkedCrates, mitLicence, noticeFiles } from "./crates.ts";

/** These ask for a notice at most. MPL-2.0 also asks where the source is, which each entry says. */
const ACCEPTED = ["MIT", "Apache-2.0", "BSD-3-Clause", "ISC", "Zlib", "BSL-1.0", "CC0-1.0"]
  .concat("BSD-2-Clause", "Unicode-3.0", "MPL-2.0");
/** Holders of code that a crate carries under the MIT licence without naming them. */
const OTHER_HOLDERS: Record<string, string> = { "minacalc-sys": "2016-2019 Etterna" };

const [triple, packages, ...flags] = Deno.args;
const crates = linkedCrates(triple, packages.split(","), flags);
const refused = crates.filter((crate) => !isAccepted(crate.license ?? ""));
if (refused.length > 0) {
  for (const { name, license } of refused) console.error(`${name} has the licence ${license}.`);
  console.error("Check the terms, and add them to .ci/dist/notices.ts and docs/install.md.");
  Deno.exit(1);
}

console.log("Outrigger's executables and libraries contain these crates, unchanged.");
for (const crate of crates) console.log(`${heading(crate)}\n${notices(crate).join("\n")}`);

/** Each part that is joined by AND needs one accepted choice. */
function isAccepted(expression: string): boolean {
  return expression.split(" AND ").every((part) =>
    part.split(/ OR |[/()]/).some((choice) => ACCEPTED.includes(choice.trim()))
  );
}

function notices(crate: Crate): string[] {
  const { name, license } = crate;
  const texts = noticeFiles(crate, 0).map((path) => Deno.readTextFileSync(path));
  if (texts.length === 0) {
    if (license === "MPL-2.0") return ["The licence is at https://mozilla.org/MPL/2.0/."];
    if (!license?.includes("MIT")) throw new Error(`${name} comes without its licence's text`);
    texts.push(mitLicence(crate));
  }
  if (name in OTHER_HOLDERS) texts.push(mitLicence(crate, OTHER_HOLDERS[name]));
  return texts;
}
