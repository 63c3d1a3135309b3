// localeCompare for Latin text, in the order of Unicode's root collation.

import { type Locale, resolveLocale } from "./locale";
import { Options, unsupported } from "./options";

/** Every character that sorts as itself, in order. */
const BASE_ORDER =
  "\t\n\v\f\r _-–—,;:!¡?¿.'\"«»()[]{}§¶@*/\\&#%•`^°©®+±÷×<=>|~¢$£¥€0123456789abcdefghijklmnopqrstuvwxyz";

/** Stands for the mark that tells a ligature from its two letters. */
const LIGATURE = "\u0361";

/** The combining accents, in order. */
const ACCENT_ORDER = `\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304\u0335\u0309\u031b\u0323\u0326${LIGATURE}`;

/** Letters that sort as another with an accent, though Unicode does not decompose them. */
const STROKED: Partial<Record<string, string>> = { ø: "o\u0338", ł: "l\u0335", đ: "d\u0335" };
const LIGATURES: Partial<Record<string, string>> = { ß: "ss", æ: "ae", œ: "oe" };

/** Curly quotes sort as straight ones, and differ from them only in the last resort. */
const QUOTES = ["'‘’", '"“”'];

const ROOT_LANGUAGES = ["en", "de", "fr", "it", "nl", "pt"];
/** These move other letters about, and leave ASCII as it is. */
const ROOT_FOR_ASCII_LANGUAGES = ["es", "hi", "ja", "ko", "pl", "ru", "sv", "zh"];

const LEVELS = {
  base: ["letters"],
  accent: ["letters", "accents"],
  case: ["letters", "capitals"],
  variant: ["letters", "accents", "variants"],
} as const;

type SortKey = Record<"letters" | "accents" | "capitals" | "variants", number[]>;

const WEIGHTS = new Map(Array.from(BASE_ORDER, (character, index) => [character, index]));
const ZERO_WEIGHT = BASE_ORDER.indexOf("0");

export function localeCompare(left: string, right: string, locales: unknown, input: unknown): number {
  const locale = resolveLocale(locales);
  const options = new Options("Intl.Collator", input);
  options.refuse("usage", "sort");
  options.refuse("collation");
  options.refuse("caseFirst", "false", "lower");
  if (options.flag("ignorePunctuation")) throw options.unsupported("ignorePunctuation", "true");
  const numeric = options.flag("numeric") ?? false;
  const sensitivity = options.choice("sensitivity", ["base", "accent", "case", "variant"]) ?? "variant";
  if (left === right) return 0;
  checkRootOrder(locale, left + right);

  const leftKey = sortKey(left, numeric);
  const rightKey = sortKey(right, numeric);
  for (const level of LEVELS[sensitivity]) {
    const order = compareWeights(leftKey[level], rightKey[level]);
    if (order !== 0) return order;
  }
  return 0;
}

function checkRootOrder({ language, tag }: Locale, text: string): void {
  if (ROOT_LANGUAGES.includes(language)) return;
  if (!ROOT_FOR_ASCII_LANGUAGES.includes(language)) throw unsupported(`localeCompare in the locale "${tag}"`);
  if (/[^ -~\t-\r]/.test(text))
    throw unsupported(`localeCompare of text that is not ASCII in the locale "${tag}"`);
}

function sortKey(text: string, numeric: boolean): SortKey {
  const key: SortKey = { letters: [], accents: [], capitals: [], variants: [] };
  const addBase = (weight: number, capital: number, variant: number) => {
    key.letters.push(weight);
    key.accents.push(0);
    key.capitals.push(capital);
    key.variants.push(variant);
  };
  const addAccent = (accent: string, variant: number) => {
    key.accents.push(ACCENT_ORDER.indexOf(accent) + 1);
    key.variants.push(variant);
  };
  const decomposed = text.normalize("NFD");
  for (const token of numeric ? (decomposed.match(/\d+|\D/gu) ?? []) : decomposed) {
    if (numeric && /^\d/.test(token)) {
      // A longer number is a larger one, so its length goes before its digits.
      const digits = token.replace(/^0+(?=\d)/, "");
      if (digits.length > 254) throw unsupported("localeCompare of a number with more than 254 digits");
      addBase(ZERO_WEIGHT, 0, 0);
      key.letters.push(digits.length, ...Array.from(digits, Number));
      continue;
    }
    const lower = token.toLowerCase();
    const capital = lower === token ? 0 : 1;
    const weight = WEIGHTS.get(lower);
    const pair = STROKED[lower] ?? LIGATURES[lower];
    const quotes = weight === undefined ? QUOTES.find((family) => family.includes(token)) : undefined;
    if (weight !== undefined) addBase(weight, capital, 2 * capital);
    else if (quotes) {
      addBase(BASE_ORDER.indexOf(quotes.charAt(0)), 0, quotes.indexOf(token));
    } else if (token !== LIGATURE && ACCENT_ORDER.includes(token)) addAccent(token, 0);
    else if (pair === undefined) throw unsupportedCharacter(token);
    else if (lower in STROKED) {
      addBase(BASE_ORDER.indexOf(pair.charAt(0)), capital, 2 * capital);
      addAccent(pair.charAt(1), 0);
    } else {
      addBase(BASE_ORDER.indexOf(pair.charAt(0)), capital, 2 * capital + 1);
      addAccent(LIGATURE, 1);
      addBase(BASE_ORDER.indexOf(pair.charAt(1)), capital, 2 * capital + 1);
    }
  }
  return key;
}

function unsupportedCharacter(character: string): RangeError {
  const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
  return unsupported(`localeCompare of text with the character U+${code}`, "Only Latin text can be compared");
}

function compareWeights(left: number[], right: number[]): number {
  for (let index = 0; index < left.length || index < right.length; index++) {
    const difference = (left[index] ?? -1) - (right[index] ?? -1);
    if (difference !== 0) return Math.sign(difference);
  }
  return 0;
}
