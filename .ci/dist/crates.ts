// The crates that Cargo links into a program, and the notices that come with them.

export interface Crate {
  name: string;
  version: string;
  license: string | null;
  authors: string[];
  source: string | null;
  manifest_path: string;
}

const NOTICE_FILE = /^(licen[cs]e|copying|copyright|notice|unlicense|mpl-)/i;
const SOURCE_FILE = /\.(rs|py|c|cc|h|js|ts|gn|gni|json|toml|yml|sh)$/;

/** `cargo metadata` alone would also count what only tests and build scripts use. */
export function linkedCrates(triple: string, packages: string[], flags: string[]): Crate[] {
  const edges = "--edges normal,no-proc-macro --prefix none";
  const chosen = packages.map((name) => `-p ${name}`).join(" ");
  const tree = cargo(`tree ${chosen} ${edges} --target ${triple}`, flags);
  const linked = new Set(tree.split("\n").map((line) => line.split(" ", 2).join(" ")));
  const metadata = cargo(`metadata --format-version 1 --filter-platform ${triple}`, flags);
  return (JSON.parse(metadata).packages as Crate[]).filter(({ name, version, source }) =>
    source !== null && linked.has(`${name} v${version}`)
  );
}

/** The paths of its notices, in its own folder and so many levels below. */
export function noticeFiles({ manifest_path }: Crate, depth: number): string[] {
  const within = (folder: string, depth: number): string[] =>
    [...Deno.readDirSync(folder)].flatMap(({ name, isFile, isDirectory }) => {
      if (isDirectory && depth > 0) return within(`${folder}${name}/`, depth - 1);
      return isFile && NOTICE_FILE.test(name) && !SOURCE_FILE.test(name) ? [folder + name] : [];
    });
  return within(manifest_path.replace(/Cargo\.toml$/, ""), depth).sort();
}

/** For a crate that offers the MIT licence and comes without its text. */
export function mitLicence({ name, authors }: Crate, holder = authors.join(", ")): string {
  const line = `Copyright (c) ${holder || `the authors of ${name}`}`;
  return Deno.readTextFileSync("LICENSE").replace(/^Copyright .*/m, line);
}

export function heading({ name, version, license }: Crate): string {
  const source = `https://crates.io/crates/${name}/${version}`;
  return `\n${"=".repeat(80)}\n${name} ${version}\nLicence: ${license}\nSource: ${source}\n`;
}

function cargo(command: string, flags: string[]): string {
  const args = [...command.split(" "), "--locked", "--quiet", ...flags];
  const { success, stdout } = new Deno.Command("cargo", { args, stderr: "inherit" }).outputSync();
  if (!success) Deno.exit(1);
  return new TextDecoder().decode(stdout);
}
