import type { Host } from "../../host";
import { type CompactPatterns, localeData, type NumberData } from "../data";
import { resolveLocale } from "../locale";
import { unsupported } from "../options";
import { joinParts, type Part } from "../parts";
import { type Decimal, round, shift, split, toDecimal } from "./decimal";
import { groupSizes, type NumberPattern, parseNumberPattern, signedAffixes } from "./pattern";
import { pluralCategory } from "./plural";
import { currencyOf, type NumberSettings, readNumberSettings } from "./settings";

export class NumberFormatter {
  readonly #settings: NumberSettings;
  readonly #data: NumberData;
  readonly #symbols: NumberData["symbols"] & Partial<Record<string, string>>;
  readonly #pattern: NumberPattern;
  readonly #groupSizes: [last: number, earlier: number];
  readonly #compactPatterns: CompactPatterns | undefined;

  constructor(host: Host, locales: unknown, options: unknown) {
    const locale = resolveLocale(locales);
    const settings = readNumberSettings(host, locale, options);
    // There ICU applies the lira's own pattern to every currency.
    if (locale.tag === "tr-TR" && settings.currencySign === "accounting") {
      throw unsupported('Accounting format in the locale "tr-TR"', 'Use "tr"');
    }
    const data = localeData(host, "numbers", locale);
    const currency = currencyOf(host, locale, settings.currency);
    const symbol =
      settings.currencyDisplay === "narrowSymbol"
        ? (currency.narrowSymbol ?? currency.symbol)
        : currency.symbol;
    this.#settings = settings;
    this.#data = data;
    this.#symbols = {
      ...data.symbols,
      decimal: currency.decimal ?? data.symbols.decimal,
      group: currency.group ?? data.symbols.group,
      currency: settings.currencyDisplay === "code" ? settings.currency : (symbol ?? settings.currency),
    };
    const kind =
      settings.currencySign === "accounting" && settings.signDisplay !== "never"
        ? "accounting"
        : settings.style;
    this.#pattern = parseNumberPattern(currency.pattern ?? data.patterns[kind]);
    this.#groupSizes = groupSizes(this.#pattern);
    this.#compactPatterns =
      settings.compactDisplay && data.compact[settings.currency ? "currency" : settings.compactDisplay];
  }

  resolvedOptions(): object {
    // V8 reads these back from ICU, which has lost them in two cases.
    const settings = { ...this.#settings };
    if (settings.currencySign && settings.signDisplay === "never") settings.currencySign = "standard";
    if (settings.trailingZeroDisplay === "stripIfInteger") settings.roundingPriority = "auto";
    return settings;
  }

  format(input: unknown): string {
    return joinParts(this.formatToParts(input));
  }

  formatToParts(input: unknown): Part[] {
    const value = toDecimal(input);
    if (typeof value === "number") {
      const type = Number.isNaN(value) ? "nan" : "infinity";
      return this.#surround([{ type, value: this.#symbols[type] }], this.#pattern, value < 0, type === "nan");
    }
    const { rounded, power } = this.#scale(this.#settings.style === "percent" ? shift(value, 2) : value);
    const { integer, fraction } = this.#shownDigits(rounded);
    const pattern = this.#compactPattern(rounded, power, integer, fraction) ?? this.#pattern;
    const body = this.#group(integer.padStart(this.#settings.minimumIntegerDigits, "0"));
    if (fraction)
      body.push({ type: "decimal", value: this.#symbols.decimal }, { type: "fraction", value: fraction });
    return this.#surround(pattern.body ? body : [], pattern, rounded.negative, rounded.digits === "");
  }

  /** Divides by the power of ten that the compact word stands for, and rounds. */
  #scale(value: Decimal): { rounded: Decimal; power: number } {
    const power = this.#compactPower(value.point - 1);
    const rounded = this.#round(shift(value, -power));
    // Rounding can reach the next word: 999,999 is 1M and not 1000K.
    const carried = rounded.digits !== "" && rounded.point + power > value.point;
    const nextPower = carried ? this.#compactPower(value.point) : power;
    return {
      rounded: nextPower === power ? rounded : this.#round(shift(rounded, power - nextPower)),
      power: nextPower,
    };
  }

  #compactPower(magnitude: number): number {
    const patterns = this.#compactPatterns;
    if (!patterns) return 0;
    const index = Math.min(magnitude, patterns.length - 1);
    const pattern = patterns[index]?.other ?? "0";
    return pattern === "0" ? 0 : index + 1 - parseNumberPattern(pattern).body.length;
  }

  #compactPattern(
    rounded: Decimal,
    power: number,
    integer: string,
    fraction: string,
  ): NumberPattern | undefined {
    const patterns = this.#compactPatterns;
    const forms = patterns?.[Math.min(rounded.point - 1 + power, patterns.length - 1)];
    if (!forms) return undefined;
    const isOne = rounded.digits === "1" && rounded.point === 1 && !rounded.negative;
    const pattern =
      (isOne ? forms["1"] : undefined) ??
      forms[pluralCategory(this.#data.plurals, integer, fraction)] ??
      forms.other ??
      "0";
    return pattern === "0" ? undefined : parseNumberPattern(pattern);
  }

  #round(value: Decimal): Decimal {
    const { maximumFractionDigits = -Infinity, maximumSignificantDigits = -Infinity } = this.#settings;
    const places = Math.max(maximumFractionDigits, maximumSignificantDigits - value.point);
    return round(value, places, this.#settings.roundingMode);
  }

  #shownDigits(rounded: Decimal): { integer: string; fraction: string } {
    const { minimumFractionDigits, minimumSignificantDigits = 1, trailingZeroDisplay } = this.#settings;
    const { integer, fraction } = split(rounded);
    if (fraction === "" && trailingZeroDisplay === "stripIfInteger") return { integer, fraction };
    return {
      integer,
      fraction: fraction.padEnd(minimumFractionDigits ?? minimumSignificantDigits - rounded.point, "0"),
    };
  }

  #group(integer: string): Part[] {
    const { notation, useGrouping: asked } = this.#settings;
    const useGrouping = notation === "compact" && asked === "auto" ? "min2" : asked;
    const [last, earlier] = this.#groupSizes;
    const leading =
      useGrouping === "auto" ? this.#data.minimumGroupingDigits : useGrouping === "min2" ? 2 : 1;
    if (!useGrouping || integer.length < last + leading) return [{ type: "integer", value: integer }];
    const parts = [{ type: "integer", value: integer.slice(-last) }];
    for (let end = integer.length - last; end > 0; end -= earlier) {
      parts.push(
        { type: "group", value: this.#symbols.group },
        { type: "integer", value: integer.slice(Math.max(end - earlier, 0), end) },
      );
    }
    return parts.reverse();
  }

  #surround(body: Part[], pattern: NumberPattern, negative: boolean, zero: boolean): Part[] {
    const affixes = signedAffixes(pattern, this.#sign(negative, zero));
    const fill = ({ type, value }: Part) => ({ type, value: this.#symbols[type] ?? value });
    const prefix = affixes.prefix.map(fill);
    const suffix = affixes.suffix.map(fill);
    // A currency that is spelled with letters is kept apart from the digits.
    const before = prefix.at(-1);
    if (before?.type === "currency" && body[0]?.type === "integer" && /[^\p{S}\p{Z}]$/u.test(before.value)) {
      prefix.push({ type: "literal", value: "\u00a0" });
    }
    return [...prefix, ...body, ...suffix];
  }

  #sign(negative: boolean, zero: boolean): "minusSign" | "plusSign" | undefined {
    const { signDisplay } = this.#settings;
    if (signDisplay === "never") return undefined;
    if (zero && (signDisplay === "exceptZero" || signDisplay === "negative")) return undefined;
    if (negative) return "minusSign";
    return signDisplay === "always" || signDisplay === "exceptZero" ? "plusSign" : undefined;
  }
}
