// Tells a sign-in form from a search box or a newsletter's.

const IDENTIFIER = /user|log.?in|sign.?in|e.?mail|account|phone|mobile|ident|member|customer|handle|\bid\b/i;
const OTHER_PURPOSE = /search|subscribe|newsletter|coupon|promo/i;
const WAY_OUT =
  /\b(cancel|close|back|deny|decline|reject|abort|forgot|show|hide|reveal|not|don.t|sign.?up|register|create)\b|^[×✕x]$/i;
const WAY_ON = /\b(log.?in|sign.?in|continue|next|submit|allow|authori[sz]e|accept|approve|agree|grant|confirm|yes)\b/i;

/**
 * The inputs that a visitor could type into.
 * @param {HTMLElement[]} all
 * @param {string[]} types
 */
function inputsOf(all, types) {
  const inputs = all.filter((element) => element instanceof HTMLInputElement);
  return inputs.filter((input) => types.includes(input.type) && !input.matches(":disabled") && !input.readOnly);
}

/** @param {HTMLElement} element */
function isButton(element) {
  const buttons = "button:not([type=reset]), input:is([type=submit], [type=image], [type=button]), [role=button]";
  return element.matches(buttons);
}

/**
 * What a visitor would call a control.
 * @param {HTMLElement} control
 */
function nameOf(control) {
  const isInput = control instanceof HTMLInputElement;
  const own = isInput ? [isButton(control) ? control.value : control.labels?.[0]?.innerText] : [control.innerText];
  const root = control.getRootNode();
  const slotted = root instanceof ShadowRoot && control.querySelector("slot") ? root.host.textContent : null;
  const given = ["aria-label", "placeholder", "alt", "title", "name", "id", "type"].map((key) =>
    control.getAttribute(key),
  );
  return tidy([...own, slotted, ...given].find((name) => name?.trim()) ?? "");
}

/**
 * The controls that go with a field: those of its form, or else of the nearest thing around it that has a button.
 * @param {HTMLInputElement} field
 * @param {HTMLElement[]} all
 */
function groupOf(field, all) {
  const controls = all.filter((element) => isButton(element) || element.matches("input, textarea"));
  const within = (/** @type {Element} */ outer) =>
    controls.filter((control) => lineage(control).includes(outer) || ("form" in control && control.form === outer));
  const form = field.form ?? lineage(field).find((outer) => outer instanceof HTMLFormElement);
  if (form) return within(form);
  const free = (/** @type {Element} */ outer) => within(outer).filter((control) => !control.closest("form"));
  const hasButton = (/** @type {HTMLElement[]} */ group) =>
    group.some((control) => isButton(control) && !WAY_OUT.test(nameOf(control)));
  return lineage(field).map(free).find(hasButton) ?? free(document.documentElement);
}

/**
 * @param {HTMLInputElement} field
 * @param {HTMLElement[]} group
 */
function isIdentifier(field, group) {
  const words = [nameOf(field), field.name, field.id, field.placeholder, field.autocomplete, field.type].join(" ");
  if (OTHER_PURPOSE.test(words)) return false;
  if (inputsOf(group, ["password"]).length > 0) return true;
  const isForMessages = group.some((control) => control.matches("textarea") && control.checkVisibility());
  const isForOther = group.some((control) => isButton(control) && OTHER_PURPOSE.test(nameOf(control)));
  return IDENTIFIER.test(words) && !isForMessages && !isForOther;
}

/**
 * A disabled button counts, since many wait for the fields to be filled.
 * @param {HTMLElement[]} group
 */
function submitOf(group) {
  const rank = (/** @type {HTMLElement} */ button) => {
    const name = nameOf(button);
    const isSubmit = "type" in button && button.type === "submit";
    // "Sign in with ..." leads to another provider.
    return (WAY_ON.test(name) ? 2 : 0) + (isSubmit ? 1 : 0) - (/\bwith\b/i.test(name) ? 2 : 0);
  };
  const leadsOn = (/** @type {string} */ name) => !WAY_OUT.test(name) || /^(log|sign).?in\b/i.test(name);
  const buttons = group.filter((control) => isButton(control) && leadsOn(nameOf(control)));
  return buttons.sort((left, right) => rank(right) - rank(left)).find(isVisible);
}
