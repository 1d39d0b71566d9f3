// Keeps the player's place on a page while they are on another, for the length of the session.
//
//   <a href="/path" data-resume>   leads to that page with the address that the player left

/**
 * @typedef {object} Place
 * @property {string} search
 * @property {string | null} focus A selector.
 * @property {Record<string, number>} scrolled How far each list was scrolled, by its id.
 */

/** @returns {Place | null} */
function placeAt(path) {
  try {
    return JSON.parse(sessionStorage.getItem(`place ${path}`));
  } catch {
    return null;
  }
}

function selectorOf(element) {
  if (element.id) return `#${CSS.escape(element.id)}`;
  if (element.href) return `a[href="${CSS.escape(element.getAttribute("href"))}"]`;
  if (!element.name) return null;
  const named = `[name="${CSS.escape(element.name)}"]`;
  return element.matches("button") ? `${named}[value="${CSS.escape(element.value)}"]` : named;
}

/**
 * Has this page's place noted when the player leaves it.
 * @param {() => string} [name] Which page this is, where a path has several.
 * @returns {Place | null} The place that they have come back to, if they have.
 */
export function keepPlace(name = () => location.pathname) {
  addEventListener("pagehide", () => {
    const lists = [...document.querySelectorAll("[data-window], [data-scrolls]")];
    const place = {
      search: location.search,
      focus: selectorOf(document.activeElement),
      scrolled: Object.fromEntries(lists.map((list) => [list.id, list.scrollTop])),
    };
    try {
      sessionStorage.setItem(`place ${name()}`, JSON.stringify(place));
    } catch {
      // A browser that stores nothing starts each page afresh.
    }
  });
  const place = placeAt(name());
  const now = new URLSearchParams(location.search);
  const left = [...new URLSearchParams(place?.search)];
  return left.every(([name, value]) => now.get(name) === value) ? place : null;
}

document.addEventListener("click", ({ target }) => {
  const link = target.closest("a[data-resume]");
  if (!link) return;
  const search = new URLSearchParams(link.search);
  new URLSearchParams(placeAt(link.pathname)?.search).forEach((value, name) =>
    search.set(name, value)
  );
  link.search = search;
});
