/** Proposes what a fixture should expect, from the answer that its call got. */

import type { Api } from "../../../api/client";
import { asText } from "../../../format";
import { escapeValue, type Fixture } from "../../connections/fixture-calls";
import { bodyOf, eachLeaf, entriesOf, leavesOf, mapLeaves, selectorOf, UNUSABLE, wholeWord, type Leaf } from "./body";

const MAX_EQUALS_LENGTH = 2000;
const MAX_CONTAINS_LENGTH = 120;

/** UUIDs and times, which differ from call to call. */
const CHANGING = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\d{4}-\d\d-\d\dT\d\d:\d\d[\d:.Z+-]*|\b1[6-9]\d{11}\b/gi;

/** What a scenario knows about the values that it captures. */
export interface Captured {
  /** These may differ in the next run. */
  texts: string[];
  /** The name of the earlier capture that this leaf surely repeats. */
  nameOf(leaf: Leaf): string | undefined;
}

const NOTHING_CAPTURED: Captured = { texts: [], nameOf: () => undefined };

/** Without the leaves that are `undefined`, and without the lists and objects that are then empty. */
function pruned(value: unknown): unknown {
  const entries = entriesOf(value)?.map(([key, inner]) => [key, pruned(inner)] as const);
  if (!entries) return value;
  const kept = entries.filter(([, inner]) => inner !== undefined);
  if (kept.length === 0) return undefined;
  return Array.isArray(value) ? kept.map(([, inner]) => inner) : Object.fromEntries(kept);
}

export function proposeJudgement(
  response: Api["Called"],
  captured = NOTHING_CAPTURED,
): Pick<Fixture, "expect" | "checks"> {
  const body = bodyOf(response);
  const patterns = [CHANGING, ...captured.texts.map(wholeWord)];
  const stableParts = (text: string) =>
    patterns.reduce((parts, pattern) => parts.flatMap((part) => part.split(pattern)), [text]);
  const mayChange = (value: unknown) => stableParts(asText(value)).length > 1;
  const json = JSON.stringify(body ?? null);
  const isShort = json.length <= MAX_EQUALS_LENGTH;
  if (!response.isError && body != null && body !== "" && isShort && !UNUSABLE.test(json)) {
    const expected = mapLeaves(body, (leaf) => {
      const name = captured.nameOf(leaf);
      return name ? `{{${name}}}` : mayChange(leaf.value) ? undefined : escapeValue(leaf.value);
    });
    const changing = leavesOf(expected).find(({ value }) => value === undefined);
    if (!changing) return { expect: { equals: expected } };
    const subset = pruned(expected);
    if (subset !== undefined) return { expect: { subset } };
    if (changing.path.length > 0)
      return { checks: [{ select: escapeValue(selectorOf(changing.path)), expect: { exists: true } }] };
  }
  function start(text: string) {
    const line = (text.trim().split("\n", 1)[0] ?? "").slice(0, MAX_EQUALS_LENGTH).split(UNUSABLE)[0] ?? "";
    const longest = stableParts(line).reduce((a, b) => (b.length > a.length ? b : a));
    return longest.slice(0, MAX_CONTAINS_LENGTH).toWellFormed().replaceAll("\ufffd", "").trim();
  }
  for (const { value } of eachLeaf(body)) {
    const contains = typeof value === "string" && start(value);
    if (contains) return { expect: { contains: escapeValue(contains) } };
  }
  return {};
}
