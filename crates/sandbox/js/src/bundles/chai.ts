// Apart from `script`, because Chai needs the `EventTarget` global as soon as its module is evaluated.
import { Assertion, assert, config, expect as chaiExpect, util } from "chai";

// Chai would cut a value in a message at 40 characters, and the redactor cannot recognise half a secret.
config.truncateThreshold = 0;

let completedAssertions = 0;
/** One token for each `expect(value)` that no assertion has followed yet. Chai copies flags along a chain. */
const unfinished = new Set<unknown>();
let latest: object | undefined;

function expect(value: unknown, message?: string): Chai.Assertion {
  const assertion = chaiExpect(value, message);
  latest = {};
  unfinished.add(latest);
  util.flag(assertion, "token", latest);
  return assertion;
}
Object.assign(expect, chaiExpect);

function takeUnfinished(): number {
  const count = unfinished.size;
  unfinished.clear();
  return count;
}

function countCompleted(owner: object, name: string): void {
  const original = Reflect.get(owner, name) as (...args: unknown[]) => unknown;
  Reflect.set(owner, name, function (this: unknown, ...args: unknown[]) {
    // Some assertions only make others, which have no token.
    unfinished.delete((this instanceof Assertion && util.flag(this, "token")) || latest);
    original.call(this, ...args);
    completedAssertions++;
  });
}

// Every assertion ends in one of these.
countCompleted(Assertion.prototype, "assert");
countCompleted(assert, "ifError");

export default () => ({ assert, expect, countAssertions: () => completedAssertions, takeUnfinished });
