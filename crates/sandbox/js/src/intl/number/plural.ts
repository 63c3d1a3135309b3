import type { PluralRelation, PluralRule } from "../data";

/** The plural category of a number as it is shown, which picks between "1 Million" and "2 Millionen". */
export function pluralCategory(rules: PluralRule[], integer: string, fraction: string): string {
  const operands = {
    n: Number(`${integer}.${fraction}`),
    // As in ICU, only the last 18 digits count.
    i: BigInt(integer.slice(-18)),
    v: fraction.length,
    f: Number(fraction),
    t: Number(fraction.replace(/0+$/, "")),
    e: 0,
  };
  const holds = ({ operand, modulus, negated, ranges }: PluralRelation) => {
    const whole = operands[operand];
    let value = Number(whole);
    if (modulus) value = typeof whole === "bigint" ? Number(whole % BigInt(modulus)) : whole % modulus;
    return (
      negated !== (Number.isInteger(value) && ranges.some(([low, high]) => value >= low && value <= high))
    );
  };
  return rules.find((rule) => rule.anyOf.some((relations) => relations.every(holds)))?.category ?? "other";
}
