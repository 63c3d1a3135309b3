// The page's side of `src/widget.rs`.

/** @param {string} selector */
function isSelector(selector) {
  try {
    document.querySelector(selector);
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {string} selector
 * @param {...Element} enclosed
 */
function clickOn(selector, ...enclosed) {
  if (!hasLoaded()) return null;
  const target = allElements(enclosed).find((each) => each.matches(selector) && isVisible(each));
  if (target) press(target);
  return Boolean(target);
}

/**
 * @param {string | null} selector
 * @param {...Element} enclosed
 */
function lookForForm(selector, ...enclosed) {
  if (!hasLoaded()) return { is: "loading" };
  const all = allElements(enclosed);
  const isNamed = (/** @type {Element} */ element) => selector !== null && element.matches(selector);
  const forms = inputsOf(all, ["text", "email", "tel", "number"])
    .map((field) => ({ field, group: groupOf(field, all) }))
    .filter(({ field, group }) => isNamed(field) || isIdentifier(field, group));
  if (forms.length === 0) return { is: "absent" };
  const wanted = forms.filter(({ field, group }) => selector === null || [...lineage(field), ...group].some(isNamed));
  if (wanted.length === 0) return { is: "outsideSelector" };

  const visible = wanted.filter(({ field }) => isVisible(field));
  for (const { field, group } of visible) {
    const submit = submitOf(group);
    if (submit && isVisible(field)) return { is: "visible", field: nameOf(field), submit: nameOf(submit) };
  }
  return visible[0] ? { is: "noWayToSubmit", field: nameOf(visible[0].field) } : { is: "hidden" };
}
