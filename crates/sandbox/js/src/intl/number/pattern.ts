// Reads CLDR number patterns such as "¤#,##0.00;(¤#,##0.00)" and "0 Mio'.'".

import type { Part } from "../parts";

/** Symbols have their type and an empty value. */
export interface Affixes {
  prefix: Part[];
  suffix: Part[];
}

export interface NumberPattern {
  positive: Affixes;
  negative: Affixes | undefined;
  /** The digits and separators. Empty in a pattern that is only a word, like the French "mille". */
  body: string;
}

const SYMBOL_TYPES = new Map([
  ["¤", "currency"],
  ["%", "percentSign"],
  ["-", "minusSign"],
]);

const parsed = new Map<string, NumberPattern>();

export function parseNumberPattern(pattern: string): NumberPattern {
  let result = parsed.get(pattern);
  if (!result) {
    const [positive = "", negative] = pattern.split(";");
    result = {
      positive: parseAffixes(positive),
      negative: negative === undefined ? undefined : parseAffixes(negative),
      body: BODY.exec(positive)?.[0] ?? "",
    };
    parsed.set(pattern, result);
  }
  return result;
}

const BODY = /[#0][#0,.]*/;

function parseAffixes(subpattern: string): Affixes {
  const [prefix = "", suffix = ""] = subpattern.split(BODY);
  return { prefix: parseAffix(prefix), suffix: parseAffix(suffix) };
}

function parseAffix(affix: string): Part[] {
  return (affix.match(/[¤%-]|(?:'[^']*'|[^¤%'-])+/g) ?? []).flatMap((token) => {
    const type = SYMBOL_TYPES.get(token);
    return type ? [{ type, value: "" }] : parseText(token.replaceAll("'", ""));
  });
}

/** Only compact patterns have words in them. The space around a word is a part of its own. */
function parseText(text: string): Part[] {
  if (/^[\s()]*$/.test(text)) return [{ type: "literal", value: text }];
  const word = text.trim();
  const start = text.indexOf(word);
  return [
    { type: "literal", value: text.slice(0, start) },
    { type: "compact", value: word },
    { type: "literal", value: text.slice(start + word.length) },
  ].filter((part) => part.value !== "");
}

export function signedAffixes(pattern: NumberPattern, sign: "minusSign" | "plusSign" | undefined): Affixes {
  const { positive, negative } = pattern;
  if (!sign) return positive;
  if (negative && sign === "minusSign") return negative;
  // A plus goes where the minus would, unless the locale shows a loss some other way.
  const isMinus = (part: Part) => part.type === "minusSign";
  if (negative && [...negative.prefix, ...negative.suffix].some(isMinus)) {
    const toPlus = (part: Part) => (isMinus(part) ? { type: sign, value: "" } : part);
    return { prefix: negative.prefix.map(toPlus), suffix: negative.suffix.map(toPlus) };
  }
  return { prefix: [{ type: sign, value: "" }, ...positive.prefix], suffix: positive.suffix };
}

/** How many digits the last group has, and how many each earlier one has: 3 and 2 in India. */
export function groupSizes({ body }: NumberPattern): [last: number, earlier: number] {
  const [, ...groups] = (body.split(".")[0] ?? "").split(",");
  const last = groups.at(-1)?.length ?? 3;
  return [last, groups.at(-2)?.length ?? last];
}
