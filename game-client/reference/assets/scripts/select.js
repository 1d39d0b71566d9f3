// Song select's keyboard control, and its long lists, of which the page holds only a window.

import { refresh, unlisted } from "./live.js";
import { keepPlace } from "./place.js";

/** Rows asked for above the first one in view. The game sends enough to cover those below. */
const LEAD = 30;
/** A window moves once the view comes this near to its edge. */
const MARGIN = 10;

/** What each list held when it was last scrolled to its current row. */
const subjects = new WeakMap();

const rowHeight = (list) => parseFloat(getComputedStyle(list).getPropertyValue("--row"));

/** @param {HTMLElement} list */
async function followScroll(list) {
  const { first, total, window: name } = list.dataset;
  const top = Math.floor(list.scrollTop / rowHeight(list));
  const bottom = top + Math.ceil(list.clientHeight / rowHeight(list));
  const end = Number(first) + list.querySelectorAll("li").length;
  const covered = first <= Math.max(0, top - MARGIN) && end >= Math.min(total, bottom + MARGIN);
  const wanted = covered ? first : String(Math.max(0, top - LEAD));
  if (list.clientHeight === 0 || wanted === unlisted.get(name)) return;
  unlisted.set(name, wanted);
  if (!covered) await refresh();
}

/** Scrolls no further than it takes to show a row. */
function reveal(list, index) {
  const row = rowHeight(list);
  const least = (index + 1) * row - list.clientHeight;
  list.scrollTop = Math.min(index * row, Math.max(list.scrollTop, least));
  return followScroll(list);
}

function followRendering() {
  for (const list of document.querySelectorAll("[data-window]")) {
    if (list.clientHeight > 0 && subjects.get(list) !== list.dataset.subject) {
      subjects.set(list, list.dataset.subject);
      const current = Number(list.dataset.current ?? 0);
      const offset = current * rowHeight(list) - list.scrollTop;
      // A row that is wholly out of view is brought to the middle.
      if (offset < -rowHeight(list) || offset > list.clientHeight) {
        list.scrollTop += offset - list.clientHeight / 2.4;
      }
      reveal(list, current);
    } else followScroll(list);
  }
}

/** Settles when the row that a key asked for is selected: to false if there is no such row. */
let pendingMove = null;

/** @param {Promise<boolean>} move */
function trackMove(move) {
  const tracked = pendingMove = move.finally(() => pendingMove === tracked && (pendingMove = null));
}

/**
 * @param {HTMLButtonElement | null} button Gets the focus. A chart's row is also selected.
 * @returns {boolean} Whether there is such a button.
 */
function chooseRow(button) {
  button?.focus({ preventScroll: true });
  if (button?.matches(".row")) button.form.requestSubmit(button);
  return button !== null;
}

/** Waits for the search's results, and meanwhile keeps further keys out of the search field. */
async function enterResults() {
  const search = document.getElementById("search");
  search.blur();
  await refresh();
  const hasResult = chooseRow(document.querySelector(".row[tabindex='0']"));
  if (!hasResult) search.focus();
  return hasResult;
}

async function startPlay() {
  if (await pendingMove === false) return;
  const button = document.querySelector("[aria-keyshortcuts=P]");
  if (button.disabled) await refresh();
  button.click();
}

/** In the chart list this also selects. In the ranking it keeps to the same button of each row. */
function moveAmongRows(button, key) {
  const list = button.closest("[data-window]");
  const at = button.closest("li").ariaPosInSet - 1;
  const page = Math.floor(list.clientHeight / rowHeight(list));
  const step = {
    ArrowUp: -1,
    ArrowDown: 1,
    PageUp: -page,
    PageDown: page,
    Home: -Infinity,
    End: Infinity,
  }[key];
  if (step === undefined) return false;
  const to = Math.max(0, Math.min(list.dataset.total - 1, at + step));
  const find = () => list.querySelector(`[aria-posinset="${to + 1}"] [name=${button.name}]`);
  const revealed = reveal(list, to);
  if (!chooseRow(find())) trackMove(revealed.then(refresh).then(() => chooseRow(find())));
  return true;
}

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.altKey || event.ctrlKey || event.metaKey || target.closest("dialog")) return;
  if (key === "/" && !target.matches("input, select")) {
    if (!document.getElementById("library").checkVisibility()) {
      document.getElementById("library").showPopover();
    }
    document.getElementById("search").focus();
  } else if (key.toLowerCase() === "p" && !target.matches("input:not([type=checkbox]), select")) {
    if (!event.repeat) startPlay();
  } else if (["ArrowDown", "Enter"].includes(key) && target.id === "search" && !event.isComposing) {
    trackMove(enterResults());
  } else if (!target.matches("[data-window] button") || !moveAmongRows(target, key)) return;
  event.preventDefault();
});

document.addEventListener("click", ({ target }) => {
  target.closest(".row")?.closest(":popover-open")?.hidePopover();
});

document.addEventListener("scroll", ({ target }) => {
  if (target.dataset?.window) followScroll(target);
}, true);

document.addEventListener("toggle", ({ target }) => {
  // A closed sheet forgets how far its list was scrolled.
  target.querySelectorAll("[data-window]").forEach((list) => subjects.delete(list));
  followRendering();
}, true);

/** @param {import("./place.js").Place} place */
async function resume({ scrolled, focus }) {
  const lists = [...document.querySelectorAll("[data-window]")];
  for (const list of lists) list.scrollTop = scrolled[list.id] ?? list.scrollTop;
  await Promise.all(lists.map(followScroll));
  if (focus && document.activeElement === document.body) document.querySelector(focus)?.focus();
}

document.addEventListener("rendered", followRendering);
addEventListener("resize", followRendering);
followRendering();
const place = keepPlace();
if (place) resume(place);
