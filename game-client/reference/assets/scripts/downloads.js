// Downloads the files that mods offer in answer to clicks on this page, and not on another.

import { withSecret } from "./secret.js";

/** The game gives a mod 10 seconds to answer, and the page then needs time to hear of it. */
const CLICK_TIMEOUT_MS = 30_000;

/** @type {Map<string, { clickedAt: number, knownIds: Set<string> }>} By the id of the clicked mod. */
const clicks = new Map();

/** @returns {HTMLDataElement[]} */
function listOffers() {
  return [...document.querySelectorAll("#file-offers data")];
}

/** @param {HTMLDataElement} offer */
async function downloadOffer({ value: id, textContent: name }) {
  const response = await fetch(withSecret(`/mods/files/${id}`), { method: "POST" });
  // Another page has taken it.
  if (!response.ok) return;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

document.addEventListener("submit", ({ target }) => {
  if (target.getAttribute("action") !== "/mods/act") return;
  const knownIds = new Set(listOffers().map((offer) => offer.value));
  clicks.set(new FormData(target).get("mod_id"), { clickedAt: performance.now(), knownIds });
});

document.addEventListener("rendered", () => {
  for (const offer of listOffers()) {
    const click = clicks.get(offer.dataset.modId);
    if (!click || click.knownIds.has(offer.value)) continue;
    click.knownIds.add(offer.value);
    if (performance.now() - click.clickedAt < CLICK_TIMEOUT_MS) downloadOffer(offer);
  }
});
