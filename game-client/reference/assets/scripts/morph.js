// Makes the page match a newer rendering of it, keeping focus, scroll positions and open sheets.

/**
 * Children are matched by id, or else by position. An element marked `data-keep` belongs to a
 * script, and is left alone.
 * @param {Node} node
 * @param {Node} wanted
 */
export function morph(node, wanted) {
  if (node.isEqualNode(wanted)) return;
  if (!(node instanceof Element)) {
    node.nodeValue = wanted.nodeValue;
    return;
  }
  if (node.hasAttribute("data-keep")) return;
  for (const name of node.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && !isSetByPage(node, name)) node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  morphChildren(node, wanted);
}

/** The game cannot open a dialog or set a style, and focus.js can make any element focusable. */
function isSetByPage(element, attribute) {
  return attribute === "style" || (attribute === "open" && element.matches("dialog")) ||
    (attribute === "tabindex" && element === document.activeElement);
}

/**
 * @param {Element} parent
 * @param {Element} wanted
 */
function morphChildren(parent, wanted) {
  const wantedIds = new Set([...wanted.children].map((child) => child.id));
  const byId = new Map();
  // Those that go, go first: moving an element that stays would take the focus from it.
  for (const child of [...parent.children].filter((child) => child.id)) {
    if (wantedIds.has(child.id)) byId.set(child.id, child);
    else child.remove();
  }
  let next = parent.firstChild;
  for (const child of [...wanted.childNodes]) {
    const match = child.id ? byId.get(child.id) : next?.id ? null : next;
    if (match?.nodeName !== child.nodeName) {
      parent.insertBefore(child, next);
      continue;
    }
    if (child.id) { while (next && next !== match && !next.id) next = drop(next); }
    if (match === next) next = next.nextSibling;
    else moveElement(match, next);
    morph(match, child);
  }
  while (next) next = drop(next);
}

/**
 * Moves an element among its siblings, and keeps the focus if it is inside.
 * @param {Element} element
 * @param {ChildNode | null} next
 */
function moveElement(element, next) {
  const focused = document.activeElement;
  element.parentNode.insertBefore(element, next);
  if (element.contains(focused)) focused.focus();
}

/**
 * @param {ChildNode} node
 * @returns {ChildNode | null} The node after it.
 */
function drop(node) {
  const after = node.nextSibling;
  node.remove();
  return after;
}
