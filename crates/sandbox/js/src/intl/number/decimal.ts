// Exact decimal values. ICU rounds a number's shortest decimal form, so 1.005 becomes 1.01, unlike in toFixed.

import { toNumber, unsupported } from "../options";

/** The value `0.digits × 10^point`. `digits` has no zero at either end, and is empty for zero. */
export interface Decimal {
  negative: boolean;
  digits: string;
  point: number;
}

export const ROUNDING_MODES = [
  "ceil",
  "floor",
  "expand",
  "trunc",
  "halfCeil",
  "halfFloor",
  "halfExpand",
  "halfTrunc",
  "halfEven",
] as const;

export type RoundingMode = (typeof ROUNDING_MODES)[number];

const DECIMAL_LITERAL = /^([+-]?)(?=\.?\d)(\d*)\.?(\d*)(?:e([+-]?\d+))?$/i;

/** Gives a plain number only for NaN and the infinities. Strings and BigInts keep all their digits. */
export function toDecimal(input: unknown): Decimal | number {
  const value = toPrimitive(input);
  if (typeof value === "bigint") return parse(value.toString()) ?? NaN;
  const number = toNumber(value);
  if (typeof value === "string" && !Number.isNaN(number)) {
    const exact = parse(value.trim());
    if (exact && Math.abs(exact.point) <= 308) return exact;
    if (exact || (Number.isFinite(number) && !Number.isSafeInteger(number))) {
      throw unsupported("Formatting a numeric string of this size");
    }
  }
  return parse(Object.is(number, -0) ? "-0" : String(number)) ?? number;
}

function toPrimitive(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Symbol.toPrimitive in value) {
    return (value[Symbol.toPrimitive] as (hint: string) => unknown).call(value, "number");
  }
  const primitive: unknown = value.valueOf();
  return Object(primitive) === primitive ? (value as { toString(): unknown }).toString() : primitive;
}

function parse(text: string): Decimal | undefined {
  const match = DECIMAL_LITERAL.exec(text);
  if (!match) return undefined;
  const [, sign, integer = "", fraction = "", exponent = "0"] = match;
  return normalize(sign === "-", integer + fraction, integer.length + Number(exponent));
}

function normalize(negative: boolean, digits: string, point: number): Decimal {
  let start = 0;
  let end = digits.length;
  while (digits[start] === "0") start++;
  while (end > start && digits[end - 1] === "0") end--;
  return { negative, digits: digits.slice(start, end), point: start === end ? 1 : point - start };
}

/** Multiplies by a power of ten. */
export function shift(value: Decimal, power: number): Decimal {
  return value.digits === "" ? value : { ...value, point: value.point + power };
}

/** Rounds to `places` after the decimal point, which may be negative. */
export function round(value: Decimal, places: number, mode: RoundingMode): Decimal {
  const { negative, digits, point } = value;
  const keep = point + places;
  if (digits === "" || keep >= digits.length) return value;
  const kept = digits.slice(0, Math.max(keep, 0));
  const dropped = keep < 0 ? `0${digits}` : digits.slice(keep);
  if (!roundsAwayFromZero(mode, negative, kept, dropped)) return normalize(negative, kept, point);
  const raised = (BigInt(`0${kept}`) + 1n).toString();
  return normalize(negative, raised, raised.length - places);
}

function roundsAwayFromZero(mode: RoundingMode, negative: boolean, kept: string, dropped: string): boolean {
  if (mode.startsWith("half") && dropped !== "5") return dropped > "5";
  switch (mode) {
    case "ceil":
    case "halfCeil":
      return !negative;
    case "floor":
    case "halfFloor":
      return negative;
    case "expand":
    case "halfExpand":
      return true;
    case "trunc":
    case "halfTrunc":
      return false;
    case "halfEven":
      return Number(kept.slice(-1)) % 2 === 1;
  }
}

/** The digits on each side of the decimal point, with at least one before it. */
export function split({ digits, point }: Decimal): { integer: string; fraction: string } {
  if (point <= 0) return { integer: "0", fraction: "0".repeat(-point) + digits };
  return { integer: digits.slice(0, point).padEnd(point, "0"), fraction: digits.slice(point) };
}
