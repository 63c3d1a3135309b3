// Reads CLDR date patterns such as "EEEE, d 'de' MMMM".

export type FieldName =
  | "era"
  | "year"
  | "month"
  | "weekday"
  | "day"
  | "dayPeriod"
  | "hour"
  | "minute"
  | "second"
  | "fractionalSecond"
  | "timeZoneName";

export interface Field {
  name: FieldName;
  letter: string;
  length: number;
}

/** Strings are literal text. */
export type Pattern = (Field | string)[];

/** The pattern letters of each field, from the largest field to the smallest. */
const LETTERS: [FieldName, string][] = [
  ["era", "G"],
  ["year", "yY"],
  ["month", "ML"],
  ["weekday", "Ec"],
  ["day", "d"],
  ["dayPeriod", "aB"],
  ["hour", "hHkK"],
  ["minute", "m"],
  ["second", "s"],
  ["fractionalSecond", "S"],
  ["timeZoneName", "zvO"],
];

export const FIELD_NAMES = LETTERS.map(([name]) => name);

const NAME_OF_LETTER = new Map(
  LETTERS.flatMap(([name, letters]) => Array.from(letters, (letter) => [letter, name] as const)),
);

export function parsePattern(text: string): Pattern {
  return (text.match(/([a-zA-Z])\1*|(?:'[^']*')+|\{\d\}|[^a-zA-Z'{]+/g) ?? []).map((token) => {
    const letter = token.charAt(0);
    const name = NAME_OF_LETTER.get(letter);
    if (name) return { name, letter, length: token.length };
    return letter === "'" ? token.slice(1, -1).replaceAll("''", "'") || "'" : token;
  });
}

export function fieldsOf(pattern: Pattern): Field[] {
  return pattern.filter((item) => typeof item !== "string");
}

/** The letters and the literal text run together, with no quotes. */
export function patternText(pattern: Pattern): string {
  return pattern.map((item) => (typeof item === "string" ? item : item.letter.repeat(item.length))).join("");
}

/** Fills `{0}` and `{1}` in a template. */
export function combine(template: string, first: Pattern, second: Pattern): Pattern {
  return parsePattern(template).flatMap((item) =>
    item === "{0}" ? first : item === "{1}" ? second : [item],
  );
}

export function isNumeric({ name, length }: Field): boolean {
  if (name === "month") return length < 3;
  return name !== "era" && name !== "weekday" && name !== "dayPeriod" && name !== "timeZoneName";
}
