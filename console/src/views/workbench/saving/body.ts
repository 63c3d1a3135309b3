/** The body of an answer, as a fixture judges it, and the ways to name a part of it. */

import { asArray, asRecord, asText, escapeRegExp, isRecord } from "../../../format";
import { readJson } from "../../../json";
import type { JsonPath } from "../../../ui/data-display";

interface Answer {
  result?: unknown;
  error?: unknown;
}

function textOf({ result, error }: Answer) {
  const { content, contents, messages } = asRecord(result);
  const blocks = [...asArray(content), ...asArray(contents), ...asArray(messages).map((one) => asRecord(one).content)];
  const texts = [asRecord(error).message, ...blocks.map((block) => asRecord(block).text)];
  const present = texts.filter((text) => typeof text === "string");
  return present.length > 0 ? present.join("\n") : undefined;
}

/** Parsing megabytes takes time, and several views need the same body. */
const bodies = new WeakMap<Answer, unknown>();

export function bodyOf(answer: Answer): unknown {
  if (!bodies.has(answer)) bodies.set(answer, readBody(answer));
  return bodies.get(answer);
}

function readBody(answer: Answer): unknown {
  const structured = asRecord(answer.result).structuredContent;
  const text = structured == null ? textOf(answer) : undefined;
  try {
    return text === undefined ? structured : readJson(text);
  } catch {
    return text;
  }
}

export interface Leaf {
  path: JsonPath;
  value: unknown;
}

export function entriesOf(value: unknown): [string | number, unknown][] | undefined {
  return Array.isArray(value) ? [...value.entries()] : isRecord(value) ? Object.entries(value) : undefined;
}

export function* eachLeaf(value: unknown, path: JsonPath = []): Generator<Leaf> {
  const entries = entriesOf(value);
  if (!entries) yield { path, value };
  for (const [key, inner] of entries ?? []) yield* eachLeaf(inner, [...path, key]);
}

export const leavesOf = (value: unknown) => [...eachLeaf(value)];

/** A copy in which `change` has replaced each leaf. */
export function mapLeaves(value: unknown, change: (leaf: Leaf) => unknown, path: JsonPath = []): unknown {
  const entries = entriesOf(value)?.map(([key, inner]) => [key, mapLeaves(inner, change, [...path, key])] as const);
  if (!entries) return change({ path, value });
  return Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
}

/** The last key of a path that is not an index. */
export const fieldName = (path: JsonPath) => asText(path.findLast((key) => typeof key === "string"));

/** As RFC 9535 writes it. */
export const selectorOf = (path: JsonPath) =>
  `$${path.map((key) => (/^[a-z_]\w*$/i.test(String(key)) ? `.${key}` : `[${JSON.stringify(key)}]`)).join("")}`;

/** Matches `part` where it is not inside a longer word or number. */
export const wholeWord = (part: string) => new RegExp(`(?<![\\w-]|\\d\\.)${escapeRegExp(part)}(?![\\w-]|\\.\\d)`, "g");

/** A regular expression that takes `part` from `text` by the words before it, so that it also finds another value. */
export function regexFor(text: string, part: string) {
  const group = [String.raw`\d+`, String.raw`[\w-]+`, String.raw`\S+`].find((shape) =>
    new RegExp(`^${shape}$`).test(part),
  );
  if (!group) return undefined;
  for (const { index } of text.matchAll(wholeWord(part))) {
    // A word with a digit may differ in the next answer.
    const before = /(?:^|\s)((?:[^\s\d]+ ){0,3}[^\s\d]*)$/.exec(text.slice(Math.max(0, index - 80), index))?.[1] ?? "";
    const pattern = `${index === 0 ? "^" : escapeRegExp(before)}(${group})`;
    if ((index === 0 || before) && new RegExp(pattern).exec(text)?.[1] === part) return pattern;
  }
  return undefined;
}

/** Redacted text never matches the real answer, and a suite does not accept `${NAME}` in an expectation. */
export const UNUSABLE = /\[redacted\]|\*\*\*|\$\{/;

/** A name for a capture that is not built in, and not one of `taken`. */
export function freeName(wanted: string, taken: string[]) {
  const stem = wanted.replace(/\W+/g, "_").replace(/^[\d_]+/, "") || "value";
  let name = stem;
  for (let number = 2; ["uuid", "timestamp", "tmp", "port", ...taken].includes(name); number++)
    name = `${stem}_${number}`;
  return name;
}
