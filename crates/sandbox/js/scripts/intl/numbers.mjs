import { numbersFile, supplemental } from "./cldr.mjs";

export function numberData(id) {
  const numbers = numbersFile(id, "numbers");
  if (numbers.defaultNumberingSystem !== "latn") throw new Error(`${id} does not use Latin digits`);
  const section = (name) => numbers[`${name}-numberSystem-latn`];
  const { decimal, group, percentSign, plusSign, minusSign, infinity, nan } = section("symbols");
  return {
    symbols: { decimal, group, percentSign, plusSign, minusSign, infinity, nan },
    minimumGroupingDigits: Number(numbers.minimumGroupingDigits),
    patterns: {
      decimal: section("decimalFormats").standard,
      percent: section("percentFormats").standard,
      currency: section("currencyFormats").standard,
      accounting: section("currencyFormats").accounting,
    },
    compact: {
      short: compactPatterns(section("decimalFormats").short.decimalFormat),
      long: compactPatterns(section("decimalFormats").long.decimalFormat),
      currency: compactPatterns(section("currencyFormats").short.standard),
    },
    plurals: pluralRules(id.split("-")[0]),
  };
}

export function currencyData(id) {
  const { fractions } = supplemental("currencyData").currencyData;
  const { currencies } = numbersFile(id, "currencies");
  const data = {};
  for (const code of new Set([...Object.keys(currencies), ...Object.keys(fractions)])) {
    const currency = currencies[code] ?? {};
    const digits = Number(fractions[code]?._digits ?? 2);
    const entry = {
      symbol: currency.symbol === code ? undefined : currency.symbol,
      narrowSymbol: currency["symbol-alt-narrow"],
      digits: digits === 2 ? undefined : digits,
      pattern: currency.pattern,
      decimal: currency.decimal,
      group: currency.group,
    };
    if (Object.values(entry).some((value) => value !== undefined)) data[code] = entry;
  }
  return data;
}

function compactPatterns(formats) {
  const byMagnitude = [{}, {}, {}];
  for (const [key, pattern] of Object.entries(formats)) {
    const [, zeros, count] = /^1(0+)-count-(\w+)$/.exec(key) ?? [];
    if (zeros) (byMagnitude[zeros.length] ??= {})[count] = pattern;
  }
  return byMagnitude;
}

function pluralRules(language) {
  return Object.entries(supplemental("plurals")["plurals-type-cardinal"][language])
    .map(([key, rule]) => [key.replace("pluralRule-count-", ""), rule.split("@")[0].trim()])
    .filter(([, rule]) => rule !== "")
    .map(([category, rule]) => ({
      category,
      anyOf: rule.split(" or ").map((clause) => clause.split(" and ").map(pluralRelation)),
    }));
}

function pluralRelation(text) {
  const match = /^([nivfte])(?: % (\d+))? (!?=) ([\d.,]+)$/.exec(text);
  if (!match) throw new Error(`Cannot read the plural rule "${text}"`);
  const [, operand, modulus, operator, list] = match;
  const ranges = list.split(",").map((range) => {
    const [low, high = low] = range.split("..").map(Number);
    return [low, high];
  });
  return { operand, modulus: modulus && Number(modulus), negated: operator === "!=", ranges };
}
