// The page's side of `src/login.rs`.

/**
 * @typedef {object} Question
 * @property {"username" | "password" | "consent"} asks
 * @property {HTMLElement} subject the field that is asked for, or the button that consents
 * @property {HTMLElement[]} group
 */

/** What has been answered in this document. It lasts from one call to the next. */
function answered() {
  const world = /** @type {{ toolvouchAnswered?: WeakSet<Element> }} */ (globalThis);
  return (world.toolvouchAnswered ??= new WeakSet());
}

/**
 * @param {Element[]} enclosed
 * @returns {Question | undefined}
 */
function question(enclosed) {
  if (!hasLoaded()) return undefined;
  const all = allElements(enclosed);
  const password = inputsOf(all, ["password"]).find(isVisible);
  if (password) return { asks: "password", subject: password, group: groupOf(password, all) };
  const fields = inputsOf(all, ["text", "email", "tel", "number"]).filter(isVisible);
  const username = fields.find((field) => isIdentifier(field, groupOf(field, all)));
  if (username) return { asks: "username", subject: username, group: groupOf(username, all) };
  // Any other field that must be filled, such as a second factor's, is one that we cannot answer.
  if (fields.some((field) => field.type !== "text" || !OTHER_PURPOSE.test(nameOf(field)))) return undefined;
  const consents = all.filter((each) => isButton(each) && WAY_ON.test(nameOf(each)) && !/cookie/i.test(nameOf(each)));
  const consent = submitOf(consents);
  return consent && { asks: "consent", subject: consent, group: [consent] };
}

/**
 * @param {null} _
 * @param {...Element} enclosed
 */
function whatIsAsked(_, ...enclosed) {
  const found = question(enclosed);
  return found && !answered().has(found.subject) ? found.asks : null;
}

/**
 * @param {HTMLElement | undefined} field
 * @param {string} text
 */
function fill(field, text) {
  if (!(field instanceof HTMLInputElement)) return;
  field.focus();
  field.value = text;
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

/**
 * @param {{ asks: Question["asks"], username: string, password: string | null, origin: string }} answers
 * @param {...Element} enclosed
 */
function answer({ asks, username, password, origin }, ...enclosed) {
  const found = question(enclosed);
  // The frame may have gone elsewhere since it was looked at.
  if (found?.asks !== asks || (password !== null && window.origin !== origin)) return false;
  const { subject, group } = found;
  answered().add(subject);
  if (asks === "password") {
    const fields = inputsOf(group, ["text", "email", "tel", "number"]);
    fill(fields.find((field) => isIdentifier(field, group) && isVisible(field)), username);
  }
  fill(subject, password ?? username);
  // A framework enables its button only after it has seen the input.
  setTimeout(() => {
    const submit = submitOf(group);
    if (submit) press(submit);
    else subject.closest("form")?.requestSubmit();
  }, 100);
  return true;
}
