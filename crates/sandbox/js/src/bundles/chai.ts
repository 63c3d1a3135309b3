// Apart from `script`, because Chai needs the `EventTarget` global as soon as its module is evaluated.
import { Assertion, assert, config, expect } from "chai";

// Chai would cut a value in a message at 40 characters, and the redactor cannot recognise half a secret.
config.truncateThreshold = 0;

let completedAssertions = 0;

function countCompleted(owner: object, name: string): void {
  const original = Reflect.get(owner, name) as (...args: unknown[]) => unknown;
  Reflect.set(owner, name, function (this: unknown, ...args: unknown[]) {
    original.call(this, ...args);
    completedAssertions++;
  });
}

// Every assertion ends in one of these.
countCompleted(Assertion.prototype, "assert");
countCompleted(assert, "ifError");

export default () => ({ assert, expect, countAssertions: () => completedAssertions });
