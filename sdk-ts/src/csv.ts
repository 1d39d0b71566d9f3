// Writes CSV in which text stays text in a spreadsheet.

/** One cell of a CSV file. `null` and `undefined` are empty. */
export type CsvCell = string | number | bigint | boolean | null | undefined;

/**
 * Where a spreadsheet may start a formula. Its separator depends on the player's locale, so a cell
 * can also start after a separator within the text.
 */
const FORMULA_START = /^(?=[\s"\0]*[=+\-@])|(?<=[,;\t\r\n])(?=["\0\ufeff]*[=+\-@])/g;

function formatCell(cell: CsvCell): string {
  const isNumber = typeof cell === "bigint" || Number.isFinite(cell);
  const text = isNumber ? String(cell) : String(cell ?? "").replace(FORMULA_START, "'");
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/**
 * Returns `rows` as CSV, for `files.offer`. Text that starts with `=`, `+`, `-` or `@` gets a
 * leading apostrophe, so that it is no formula. Unless all of the result is ASCII, it starts with
 * a byte order mark, without which Excel does not read UTF-8.
 */
export function formatCsv(rows: readonly (readonly CsvCell[])[]): string {
  const csv = rows.map((cells) => `${cells.map(formatCell).join(",")}\r\n`).join("");
  return /\P{ASCII}/u.test(csv) ? `\ufeff${csv}` : csv;
}
