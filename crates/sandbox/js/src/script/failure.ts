// What a failed test's row says.
import { bare } from "../core/intrinsics";
import { load } from "../link";

export interface Failure {
  message: string;
  actual?: unknown;
  expected?: unknown;
}

const MOST_CHARACTERS = 32_768;
const DEEPEST = 32;
/** What a value is charged besides its text, so that a long list of numbers is bounded too. */
const CHARACTERS_PER_VALUE = 8;

/** A bounded copy that JSON carries unchanged. Whatever JSON would drop or alter becomes inspected text. */
function toJsonSafe(root: unknown): unknown {
  let budget = MOST_CHARACTERS;
  const ancestors = new Set<object>();

  function copyText(text: string): string {
    const kept = Math.max(budget, 64);
    budget -= text.length;
    return text.length > kept ? `${text.slice(0, kept)}... ${text.length - kept} more characters` : text;
  }

  function copyArray(items: unknown[]): unknown[] {
    const copies = [];
    while (copies.length < items.length && budget > 0) copies.push(copy(items[copies.length]));
    if (copies.length < items.length) copies.push(`... ${items.length - copies.length} more items`);
    return bare(copies);
  }

  function copyRecord(record: Record<string, unknown>): object {
    const copies = bare<Record<string, unknown>>({});
    const keys = Object.keys(record);
    for (const [index, key] of keys.entries()) {
      if (budget <= 0) {
        copies["..."] = `${keys.length - index} more keys`;
        break;
      }
      copies[copyText(key)] = copy(record[key]);
    }
    return copies;
  }

  function copy(value: unknown): unknown {
    budget -= CHARACTERS_PER_VALUE;
    if (typeof value === "string") return copyText(value);
    if (value === null || typeof value === "boolean") return value;
    if (Number.isFinite(value) && !Object.is(value, -0)) return value;
    if (typeof value === "object" && ancestors.size < DEEPEST) {
      if (ancestors.has(value)) return "[Circular]";
      const prototype: unknown = Object.getPrototypeOf(value);
      if (Array.isArray(value) || prototype === Object.prototype || prototype === null) {
        ancestors.add(value);
        const copied = Array.isArray(value) ? copyArray(value) : copyRecord(value as Record<string, unknown>);
        ancestors.delete(value);
        return copied;
      }
    }
    if (Error.isError(value)) return copyText(String(value));
    return copyText(load("inspect").inspect(value, { breakLength: Infinity }));
  }

  return copy(root);
}

export function describeFailure(error: unknown): Failure {
  const { name, message } = load("core").describeThrown(error);
  const isPlain = name === "AssertionError" || name === "Error";
  const failure: Failure = { message: message === "" ? name : isPlain ? message : `${name}: ${message}` };
  if (name !== "AssertionError") return failure;
  try {
    const { actual, expected, showDiff } = error as Record<string, unknown>;
    // Without `showDiff`, undefined means that the assertion has no such side.
    if (showDiff === true || actual !== undefined) failure.actual = toJsonSafe(actual);
    if (showDiff === true || expected !== undefined) failure.expected = toJsonSafe(expected);
  } catch {
    // A getter threw, or a built-in was replaced. The row still fails, with its message.
  }
  return failure;
}
