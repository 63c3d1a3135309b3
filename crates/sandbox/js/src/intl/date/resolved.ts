// The component options that describe a pattern, which may differ from those that were asked for.

import { type Pattern, patternText } from "./pattern";

const NUMERIC = ["numeric", "2-digit"];
const TEXT = ["short", "short", "short", "long", "narrow"];

/** For each option, in Node's order: its pattern letters, and its value for each length of a run of them. */
const COMPONENTS: [option: string, letters: string, values: (string | number)[]][] = [
  ["weekday", "Ec", TEXT],
  ["era", "G", TEXT],
  ["year", "y", NUMERIC],
  ["month", "ML", [...NUMERIC, "short", "long", "narrow"]],
  ["day", "d", NUMERIC],
  ["hour", "HhkK", NUMERIC],
  ["minute", "m", NUMERIC],
  ["second", "s", NUMERIC],
  ["fractionalSecondDigits", "S", [1, 2, 3]],
  ["timeZoneName", "z", ["short", "short", "short", "long"]],
  ["timeZoneName", "O", ["shortOffset", "shortOffset", "shortOffset", "longOffset"]],
];

/** Like V8, this searches the literal text too, so the Spanish "MMMM 'de' y" reports a day. */
export function resolvedComponents(pattern: Pattern): Record<string, string | number> {
  const text = patternText(pattern);
  const resolved: Record<string, string | number> = {};
  for (const [option, letters, values] of COMPONENTS) {
    const letter = Array.from(letters).find((candidate) =>
      text.includes(candidate === "c" ? "ccc" : candidate),
    );
    const value = letter && values.findLast((_, index) => text.includes(letter.repeat(index + 1)));
    if (value !== undefined) resolved[option] = value;
  }
  return resolved;
}
