// What is on a page, and whether a visitor can see it. The files of this folder are joined into one function.

const SMALLEST_PIXELS = 4;
const LONGEST_TEXT = 20_000;
/** After this, an image or a tracker that never arrives no longer counts as loading. */
const PATIENCE_MS = 5_000;

/**
 * Every element, those in shadow roots included.
 * @param {Element[]} enclosed elements in closed roots, which lead to those roots
 */
function allElements(enclosed) {
  /** @type {Set<ParentNode>} */
  const roots = new Set([document]);
  for (const element of enclosed.flatMap(lineage)) {
    if (element.parentNode instanceof ShadowRoot) roots.add(element.parentNode);
  }
  /** @type {HTMLElement[]} */
  const all = [];
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      if (element instanceof HTMLElement) all.push(element);
      if (element.shadowRoot) roots.add(element.shadowRoot);
    }
  }
  return all;
}

/**
 * The element, then all that is around it.
 * @param {Element} element
 */
function lineage(element) {
  const all = new Set([element]);
  for (const { parentNode, parentElement } of all) {
    const parent = parentNode instanceof ShadowRoot ? parentNode.host : parentElement;
    if (parent) all.add(parent);
  }
  return [...all];
}

/** @param {Element} element */
function isVisible(element) {
  const { width, height } = element.getBoundingClientRect();
  if (Math.min(width, height) < SMALLEST_PIXELS) return false;
  if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
  if (isInSight(element)) return true;
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  return isInSight(element);
}

/**
 * On the screen, not clipped away, and not under something opaque.
 * @param {Element} element
 */
function isInSight(element) {
  const box = element.getBoundingClientRect();
  const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
  // A button that waits for input often ignores the pointer, and so does a hit test.
  if (getComputedStyle(element).pointerEvents === "none") {
    return x >= 0 && y >= 0 && x < innerWidth && y < innerHeight;
  }
  const root = element.getRootNode();
  const stack = (root instanceof ShadowRoot ? root : document).elementsFromPoint(x, y);
  const covers = (/** @type {Element} */ other) => {
    const [{ backgroundColor, opacity }, cover] = [getComputedStyle(other), other.getBoundingClientRect()];
    const isOpaque = backgroundColor.startsWith("rgb(") && opacity === "1";
    return isOpaque && cover.width >= box.width && cover.height >= box.height && !element.contains(other);
  };
  return stack.includes(element) && !stack.slice(0, stack.indexOf(element)).some(covers);
}

/** Until its styles are there, a hidden form looks visible. */
function hasLoaded() {
  const { readyState } = document;
  return readyState === "complete" || (readyState === "interactive" && performance.now() > PATIENCE_MS);
}

/**
 * Some widgets listen for the press, and not for the click.
 * @param {HTMLElement} element
 */
function press(element) {
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup"]) {
    element.dispatchEvent(new PointerEvent(type, { bubbles: true, composed: true, pointerType: "mouse" }));
  }
  element.click();
}

/** @param {string} text */
function tidy(text) {
  return text.replace(/\s+/g, " ").trim().slice(0, LONGEST_TEXT).toWellFormed();
}

function describePage() {
  const [navigation] = performance.getEntriesByType("navigation");
  const status = navigation instanceof PerformanceNavigationTiming ? navigation.responseStatus : 0;
  return { url: "", status: status || null, text: tidy(document.body?.innerText ?? "") };
}

/**
 * Whether the element that holds a frame is visible, and whether it lies in a match of the selector.
 * @param {string | null} selector
 * @param {Element} holder
 */
function judgeFrame(selector, holder) {
  return [isVisible(holder), selector !== null && lineage(holder).some((outer) => outer.matches(selector))];
}
