// The tab strip: its keyboard control, its scroll position, and the menu for tabs that do not fit.

/** The id of the selected tab when the strip was last scrolled to it. */
let revealedId = "";
let wasFocusInTabs = false;

function updateStrip() {
  const strip = document.querySelector("[role=tablist]");
  const overflows = strip.scrollWidth > strip.parentElement.clientWidth + 1 ||
    strip.scrollHeight > strip.clientHeight + 1;
  document.getElementById("more-tabs").style.display = overflows ? "" : "none";

  const tab = strip.querySelector("[aria-selected=true]");
  if (revealedId === tab.id) return;
  revealedId = tab.id;
  tab.scrollIntoView({ block: "nearest", inline: "center" });
  // The open tab has vanished, or has come back.
  const isFocusStale = document.activeElement.matches("body, [role=tab]");
  if (wasFocusInTabs && isFocusStale) tab.focus();
}

document.addEventListener("focusin", ({ target }) => {
  wasFocusInTabs = target.closest("[role=tab], [role=tabpanel]") !== null;
});

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.altKey || event.ctrlKey || event.metaKey || !target.matches("[role=tab]")) return;
  const tabs = [...target.parentElement.children];
  const index = tabs.indexOf(target);
  const targets = { ArrowLeft: index - 1, ArrowRight: (index + 1) % tabs.length, Home: 0, End: -1 };
  if (!Object.hasOwn(targets, key)) return;
  event.preventDefault();
  tabs.at(targets[key]).focus();
  tabs.at(targets[key]).click();
});

document.addEventListener("rendered", updateStrip);
addEventListener("resize", updateStrip);
updateStrip();
