// Moves the focus to a nearby element when an update removes the one that had it.

const CONTROLS = "a[href], :is(button, select, input:not([type=hidden])):enabled";

/** @typedef {{ element: Element, index: number }[]} Path An element and its ancestors. */

/** @type {Path} */
let focusedPath = [];
/** @type {WeakMap<Element, Path>} The path of the control that opened each dialog. */
const openerPaths = new WeakMap();

/**
 * A dialog's opener stands in for its ancestors.
 * @param {Element} element
 * @returns {Path}
 */
function getPath(element) {
  if (element === document.body) return [];
  const step = { element, index: [...element.parentElement.children].indexOf(element) };
  return [step, ...openerPaths.get(element) ?? getPath(element.parentElement)];
}

/** @param {HTMLDialogElement} dialog */
export function openDialog(dialog) {
  if (focusedPath.length > 0) openerPaths.set(dialog, focusedPath);
  dialog.showModal();
}

/** Focuses the control that took the removed element's index, or else its closest ancestor. */
export function restoreFocus() {
  const path = focusedPath;
  const depth = path.findIndex(({ element }) => element.checkVisibility() && !element.disabled);
  const isLost = [document.body, path[0]?.element].includes(document.activeElement);
  if (depth < 1 || !isLost) return;
  const { element } = path[depth];
  const successor = element.children[path[depth - 1].index] ?? element.lastElementChild;
  const control = [element, successor, successor?.querySelector(CONTROLS)]
    .find((candidate) => candidate?.matches(CONTROLS) && candidate.checkVisibility());
  if (!control && !element.hasAttribute("tabindex")) element.tabIndex = -1;
  (control ?? element).focus({ preventScroll: true });
}

document.addEventListener("focusin", ({ target }) => focusedPath = getPath(target));
// A click on nothing gives the focus up on purpose.
document.addEventListener("pointerdown", ({ target }) => {
  if (!target.closest(CONTROLS)) focusedPath = [];
});
