// Finds a locale's pattern for a set of fields: "Matching Skeletons" in Unicode's UTS #35, part 4.
// Where that leaves a choice, the result is the one that ICU gives.

import type { DateData } from "../data";
import { unsupported } from "../options";
import {
  combine,
  type Field,
  FIELD_NAMES,
  type FieldName,
  fieldsOf,
  isNumeric,
  parsePattern,
  type Pattern,
} from "./pattern";

type Skeleton = Map<FieldName, Field>;

interface Candidate {
  skeleton: Skeleton;
  pattern: string;
  /** The locale gave this pattern for this skeleton, so its field lengths are deliberate. */
  declared: boolean;
}

const DATE_FIELDS = FIELD_NAMES.slice(0, FIELD_NAMES.indexOf("dayPeriod"));
const SINGLE_FIELDS = ["G", "y", "M", "E", "d", "a", "H", "m", "s", "S", "v"];

/** How far each letter is from the usual one for its field. */
const LETTER_DISTANCE: Partial<Record<string, number>> = {
  Y: 1,
  L: 1,
  c: 2,
  B: 3,
  K: 1,
  H: 10,
  k: 11,
  O: 1,
  v: 2,
};
const MISSING_FIELD = 0x1000;

export function bestPattern(data: DateData, fields: Field[]): Pattern {
  const wanted = toSkeleton(fields);
  // ICU drops fields unpredictably from these.
  if (wanted.has("era") && !wanted.has("year")) throw unsupported("A date format with an era and no year");
  const whole = closest(data, wanted);
  if (whole.missing.length === 0) return adjust(whole.candidate, wanted);

  const names = [...wanted.keys()];
  const date = assemble(
    data,
    wanted,
    names.filter((name) => DATE_FIELDS.includes(name)),
  );
  const time = assemble(
    data,
    wanted,
    names.filter((name) => !DATE_FIELDS.includes(name)),
  );
  if (date.length === 0 || time.length === 0) return [...date, ...time];
  const month = wanted.get("month")?.length;
  const longStyle = wanted.has("weekday") ? "full" : "long";
  return combine(data.joiners[month === 4 ? longStyle : month === 3 ? "medium" : "short"], time, date);
}

/** Starts from the closest pattern for these fields, and adds the ones that it lacks. */
function assemble(data: DateData, wanted: Skeleton, names: FieldName[]): Pattern {
  if (names.length === 0) return [];
  const only = (kept: FieldName[]) => new Map([...wanted].filter(([name]) => kept.includes(name)));
  const first = closest(data, only(names));
  let pattern = adjust(first.candidate, wanted);
  let missing = first.missing;

  const fraction = wanted.get("fractionalSecond");
  if (fraction && missing.includes(fraction.name) && first.candidate.skeleton.has("second")) {
    pattern = pattern.flatMap((item) =>
      typeof item !== "string" && item.name === "second" ? [item, data.decimal, fraction] : [item],
    );
    missing = missing.filter((name) => name !== fraction.name);
  }
  while (missing.length > 0) {
    const next = closest(data, only(missing));
    const smallest = FIELD_NAMES.filter((name) => next.candidate.skeleton.has(name)).at(-1);
    const template = smallest && data.appendItems[smallest];
    if (!template || template.includes("{2}"))
      throw unsupported(`A date format with just ${names.join(", ")}`);
    pattern = combine(template, pattern, adjust(next.candidate, wanted));
    missing = next.missing;
  }
  return pattern;
}

function closest(data: DateData, wanted: Skeleton): { candidate: Candidate; missing: FieldName[] } {
  let best: { candidate: Candidate; distance: number; missingBits: number } | undefined;
  for (const candidate of candidatesOf(data)) {
    if (candidate.skeleton.size > wanted.size) continue;
    let distance = 0;
    let missingBits = 0;
    let shared = 0;
    for (const [name, field] of wanted) {
      const offered = candidate.skeleton.get(name);
      distance += offered ? Math.abs(rank(field) - rank(offered)) : MISSING_FIELD;
      if (offered) shared++;
      else missingBits |= 1 << FIELD_NAMES.indexOf(name);
    }
    if (shared < candidate.skeleton.size) continue;
    // In a tie, the pattern that has the larger fields wins.
    if (!best || distance < best.distance || (distance === best.distance && missingBits > best.missingBits)) {
      best = { candidate, distance, missingBits };
    }
  }
  if (!best) throw unsupported(`A date format with just ${[...wanted.keys()].join(", ")}`);
  const { candidate } = best;
  return { candidate, missing: [...wanted.keys()].filter((name) => !candidate.skeleton.has(name)) };
}

/** Places the forms of a field on a line, with numbers and words far apart. */
function rank(field: Field): number {
  const letter = 16 * (LETTER_DISTANCE[field.letter] ?? 0);
  if (isNumeric(field)) return 256 + letter + field.length;
  return -(256 + letter + (field.length === 5 ? 1 : Math.max(field.length, 3)));
}

/** Gives the fields of a pattern the lengths that were asked for. */
function adjust({ pattern, skeleton, declared }: Candidate, wanted: Skeleton): Pattern {
  return parsePattern(pattern).map((item) => {
    const request = typeof item === "string" ? undefined : wanted.get(item.name);
    if (typeof item === "string" || !request || item.name === "minute" || item.name === "second") return item;
    const length = request.letter === "E" ? Math.max(request.length, 3) : request.length;
    const key = declared ? skeleton.get(item.name) : undefined;
    const keepsLength = key && (key.length === length || isNumeric(key) !== isNumeric(item));
    const keepsLetter = ["year", "month", "weekday", "hour"].includes(item.name);
    return {
      name: item.name,
      letter: keepsLetter ? item.letter : request.letter,
      length: keepsLength ? item.length : length,
    };
  });
}

function toSkeleton(fields: Field[]): Skeleton {
  const skeleton: Skeleton = new Map(fields.map((field) => [field.name, field]));
  if (skeleton.has("minute") && skeleton.has("fractionalSecond") && !skeleton.has("second")) {
    skeleton.set("second", { name: "second", letter: "s", length: 1 });
  }
  const hour = skeleton.get("hour")?.letter;
  if (hour === "H" || hour === "k") skeleton.delete("dayPeriod");
  else if (hour && !skeleton.has("dayPeriod"))
    skeleton.set("dayPeriod", { name: "dayPeriod", letter: "a", length: 1 });
  return skeleton;
}

const candidateLists = new Map<DateData, Candidate[]>();

function candidatesOf(data: DateData): Candidate[] {
  let candidates = candidateLists.get(data);
  if (!candidates) candidateLists.set(data, (candidates = listCandidates(data)));
  return candidates;
}

/** In the order that settles ties: by the letter of the largest field, then as they were added. */
function listCandidates(data: DateData): Candidate[] {
  const byKey = new Map<string, Candidate>();
  const shapes = new Set<string>();
  const add = (source: string, pattern: string, declared: boolean) => {
    const skeleton = toSkeleton(fieldsOf(parsePattern(source)));
    let key = "";
    let shape = "";
    for (const name of FIELD_NAMES) {
      const field = skeleton.get(name);
      if (!field) continue;
      key += field.letter.repeat(field.length);
      shape += field.letter.repeat(isNumeric(field) ? 1 : Math.max(field.length, 3));
    }
    if (declared || !shapes.has(shape)) byKey.set(key, { skeleton, pattern, declared });
    shapes.add(shape);
  };
  const styles = [...Object.values(data.timeStyles), ...Object.values(data.dateStyles)];
  for (const pattern of [...SINGLE_FIELDS, ...styles]) add(pattern, pattern, false);
  for (const [skeleton, pattern] of Object.entries(data.skeletons)) add(skeleton, pattern, true);
  return [...byKey]
    .sort(([left], [right]) => left.charCodeAt(0) - right.charCodeAt(0))
    .map(([, candidate]) => candidate);
}
