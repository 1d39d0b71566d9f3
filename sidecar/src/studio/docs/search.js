// Searches the index that search-index.js defines, and shows the results in place of the page.

/** @typedef {{ name: string, page: string, url: string, lines: string[] }} IndexRecord */

const MAX_RESULTS = 100;
const searchBox = /** @type {HTMLInputElement} */ (document.getElementById("search-box"));
const results = /** @type {HTMLElement} */ (document.getElementById("search-results"));

/** @type {(text: string) => string} Lets `max_hp` find `maxHp`. */
const normalize = (text) => text.toLowerCase().replaceAll("_", "");

/** @type {(words: string[]) => IndexRecord[]} Records with every word, the best names first. */
function findRecords(words) {
  /** @type {(record: IndexRecord) => number} */
  const getScore = ({ name }) =>
    words.filter((word) => normalize(name).includes(word)).length +
    Number(normalize(name) === words.join(""));
  return globalThis.searchIndex
    .filter(({ name, lines }) => {
      const text = normalize([name, ...lines].join("\n"));
      return words.every((word) => text.includes(word));
    })
    .sort((a, b) => getScore(b) - getScore(a));
}

/** @type {(tag: string, text: string) => HTMLElement} */
function createElement(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

/** @type {(record: IndexRecord, words: string[]) => HTMLElement} */
function renderResult({ name, page, url, lines }, words) {
  const unmatched = words.filter((word) => !normalize(name).includes(word));
  const excerpt = lines.find((line) => unmatched.some((word) => normalize(line).includes(word)));
  const link = Object.assign(document.createElement("a"), { href: url });
  link.append(
    createElement("code", name),
    createElement("small", page),
    createElement("p", (excerpt ?? lines[0]).replaceAll("`", "")),
  );
  return link;
}

/** @type {() => void} */
function showResults() {
  const words = normalize(searchBox.value).split(/\s+/).filter(Boolean);
  results.hidden = words.length === 0;
  if (results.hidden) return;
  const records = findRecords(words);
  results.replaceChildren(
    createElement("h1", `${records.length} ${records.length === 1 ? "result" : "results"}`),
    ...records.slice(0, MAX_RESULTS).map((record) => renderResult(record, words)),
  );
}

/** @type {() => void} */
function clearSearch() {
  searchBox.value = "";
  showResults();
}

searchBox.addEventListener("input", showResults);
searchBox.addEventListener("keydown", ({ key }) => {
  if (key === "Enter" && !results.hidden) results.querySelector("a")?.click();
});
// A link within this page loads nothing, so its target must be visible before the browser scrolls.
document.addEventListener("click", ({ target }) => {
  if (target.closest("a")) clearSearch();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") clearSearch();
  if (event.key === "/" && event.target !== searchBox) {
    event.preventDefault();
    searchBox.focus();
  }
});
