/** A three-way merge of JSON values. */

import { asArray, asRecord, canonicalJson, isRecord } from "./format";

export interface Conflict {
  path: string;
  theirs: unknown;
}

const isSame = (a: unknown, b: unknown) => canonicalJson(a) === canonicalJson(b);
const isListOfRecords = (value: unknown) => Array.isArray(value) && value.every(isRecord);

/** Combines the changes that two people made to `base`. Where they conflict, the result has `mine`. */
export function merge(base: unknown, mine: unknown, theirs: unknown) {
  const conflicts: Conflict[] = [];
  function mergeAt(path: string, base: unknown, mine: unknown, theirs: unknown): unknown {
    if (isSame(base, mine)) return theirs;
    if (isSame(base, theirs) || isSame(mine, theirs)) return mine;
    if (isRecord(mine) && isRecord(theirs)) {
      const field = (key: string) => mergeAt(`${path}/${key}`, asRecord(base)[key], mine[key], theirs[key]);
      return Object.fromEntries(Object.keys({ ...mine, ...theirs }).map((key) => [key, field(key)]));
    }
    if (isListOfRecords(mine) && isListOfRecords(theirs))
      return mergeLists(asArray(base), asArray(mine), asArray(theirs));
    conflicts.push({ path, theirs });
    return mine;
  }
  return { value: mergeAt("", base, mine, theirs), conflicts };
}

/** An edited item counts as removed and added, so an item that both have edited is kept in both forms. */
function mergeLists(base: unknown[], mine: unknown[], theirs: unknown[]) {
  const keysOf = (items: unknown[]) => new Set(items.map(canonicalJson));
  const inBase = keysOf(base);
  const inTheirs = keysOf(theirs);
  const result = mine.map((item) => ({ item, key: canonicalJson(item) }));
  let position = 0;
  for (const item of theirs) {
    const key = canonicalJson(item);
    const index = result.findIndex((entry) => entry.key === key);
    if (index >= 0) position = index + 1;
    else if (!inBase.has(key)) result.splice(position++, 0, { item, key });
    // What follows an item that I have edited must follow its new form.
    else if (!inBase.has(result[position]?.key ?? key)) position++;
  }
  return result.filter(({ key }) => inTheirs.has(key) || !inBase.has(key)).map(({ item }) => item);
}
