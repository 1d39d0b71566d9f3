// A band that has more than it has room for ends between two lines of text, and says so.

/** Lines are set so close that their boxes overlap by this much. */
const SLACK_PX = 2;

/** The top and bottom of each line of text in a band, from the top of its content. */
function linesOf(band) {
  const origin = band.getBoundingClientRect().top - band.scrollTop;
  const texts = document.createTreeWalker(band, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  const lines = [];
  while (texts.nextNode()) {
    range.selectNode(texts.currentNode);
    for (const { top, bottom } of range.getClientRects()) {
      lines.push([top - origin, bottom - origin]);
    }
  }
  return lines;
}

/** @param {HTMLElement} band */
function fit(band) {
  const { scrollTop } = band;
  band.style.maxHeight = "";
  const hasMore = band.scrollHeight > band.clientHeight + SLACK_PX;
  band.classList.toggle("has-more", hasMore);
  if (!hasMore) return;
  let end = band.clientHeight;
  for (const [top, bottom] of linesOf(band).sort(([one], [other]) => other - one)) {
    if (top + SLACK_PX < end && end < bottom - SLACK_PX) end = top + SLACK_PX;
  }
  band.style.maxHeight = `${end + band.offsetHeight - band.clientHeight}px`;
  band.scrollTop = scrollTop;
}

const fitAll = () => document.querySelectorAll(".band").forEach(fit);
document.addEventListener("rendered", fitAll);
addEventListener("resize", fitAll);
fitAll();
