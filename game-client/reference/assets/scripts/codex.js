// What the codex needs beyond live.js.

import { keepPlace } from "./place.js";
import { setCredential } from "./secret.js";

document.addEventListener("accepted", ({ target }) => {
  if (target.elements.credential) setCredential(target.elements.credential.value.trim());
});
// A page from the back/forward cache may be a former player's.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

// A new search or filter starts at its first page. This runs before live.js reads the address.
document.addEventListener("input", ({ target }) => {
  if (!target.matches("[data-param]")) return;
  const address = new URL(location.href);
  address.searchParams.delete("page");
  history.replaceState(null, "", address);
}, { capture: true });

// A hidden page hears of no revocation, so it keeps nothing of the operator view. It is drawn
// again, if the right still holds, when it comes back.
document.addEventListener("visibilitychange", () => {
  if (document.hidden) document.querySelector(".operator #codex-body")?.replaceChildren();
});

// An action redraws the page, which can put another control under the pointer or the focus. So the
// second click of a double click, and the repeats of a held key, press nothing.
let hasJustActed = false;
addEventListener("click", (event) => {
  if (event.detail < 2) hasJustActed = event.target.closest("form button") !== null;
  else if (hasJustActed) event.preventDefault();
}, { capture: true });
addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault();
});

// The browser restores neither the body's scroll nor the focus. Back does, whether it is the
// page's or the browser's; any other way to a page starts at its top.
const place = keepPlace(() => {
  const query = new URLSearchParams(location.search);
  query.delete("secret");
  query.sort();
  return `${location.pathname}?${query}`;
});
const isBack = location.hash === "#back";
if (isBack) history.replaceState(null, "", location.pathname + location.search);
// An address from the browser's history has no secret, so door.js loads it once more.
const isRevisit = document.referrer === location.href ||
  performance.getEntriesByType("navigation")[0].type !== "navigate";
if (place && (isBack || isRevisit)) {
  if (place.focus) document.querySelector(place.focus)?.focus({ preventScroll: true });
  document.getElementById("codex-body").scrollTop = place.scrolled["codex-body"];
}
