// The page's side of `src/masking.rs`.

/**
 * @param {{kind: "text" | "value" | "attribute" | "hide", name?: string, text?: string}[]} masks
 * @param {...Node} nodes one for each mask
 */
function applyMasks(masks, ...nodes) {
  for (const [index, { kind, name = "", text = "" }] of masks.entries()) {
    const node = nodes[index];
    if (kind === "text" && node instanceof Text) node.data = text;
    else if (kind === "value" && (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement)) {
      // A file's name cannot be set. A date or a number that is given this text becomes empty.
      node.value = node.type === "file" ? "" : text;
    } else if (kind === "attribute" && node instanceof Element) node.setAttribute(name, text);
    else if (kind === "hide" && (node instanceof HTMLElement || node instanceof SVGElement)) {
      node.style.setProperty("display", "none", "important");
    }
  }
  return true;
}
