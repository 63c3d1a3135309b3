// Turns the arguments of Intl.NumberFormat into what resolvedOptions reports.

import type { Host } from "../../host";
import { type Currency, localeData } from "../data";
import type { Locale } from "../locale";
import { Options, unsupported } from "../options";
import { ROUNDING_MODES } from "./decimal";

export type NumberSettings = ReturnType<typeof readNumberSettings>;

export function currencyOf(host: Host, locale: Locale, code: string | undefined): Currency {
  return code === undefined ? {} : (localeData(host, "currencies", locale)[code] ?? {});
}

/** The properties are in the order that Node lists them in. */
export function readNumberSettings(host: Host, locale: Locale, input: unknown) {
  const options = new Options("Intl.NumberFormat", input);
  options.refuse("numberingSystem", "latn");
  const style = options.choice("style", ["decimal", "percent", "currency", "unit"]) ?? "decimal";
  if (style === "unit") throw options.unsupported("style", style);
  options.refuse("unit");
  options.choice("unitDisplay", ["short", "narrow", "long"]);
  const money = readCurrency(options, style === "currency");

  const notation =
    options.choice("notation", ["standard", "scientific", "engineering", "compact"]) ?? "standard";
  if (notation === "scientific" || notation === "engineering")
    throw options.unsupported("notation", notation);
  const compact = notation === "compact";
  if (compact && style === "percent") throw unsupported("A percentage in compact notation");
  const compactDisplay = options.choice("compactDisplay", ["short", "long"]) ?? "short";

  const currencyDigits = money && (currencyOf(host, locale, money.currency).digits ?? 2);
  const significant = readSignificantDigits(options);
  const limitsFraction = ["minimumFractionDigits", "maximumFractionDigits"].some(
    (name) => options.raw(name) !== undefined,
  );
  const compactRounding = compact && !significant && !limitsFraction;
  options.refuse("roundingIncrement", "1");
  options.refuse("roundingPriority", "auto");

  const digits: DigitLimits = compactRounding
    ? COMPACT_DIGITS
    : (significant ??
      readFractionDigits(options, currencyDigits ?? 0, currencyDigits ?? (style === "percent" ? 0 : 3)));
  return {
    locale: locale.tag,
    numberingSystem: "latn",
    style,
    ...money,
    minimumIntegerDigits: options.integer("minimumIntegerDigits", 1, 21) ?? 1,
    ...digits,
    useGrouping: readGrouping(options, compact ? "min2" : "auto"),
    notation,
    ...(compact ? { compactDisplay } : {}),
    signDisplay:
      options.choice("signDisplay", ["auto", "never", "always", "exceptZero", "negative"]) ?? "auto",
    roundingIncrement: 1,
    roundingMode: options.choice("roundingMode", ROUNDING_MODES) ?? "halfExpand",
    roundingPriority: compactRounding ? "morePrecision" : "auto",
    trailingZeroDisplay: options.choice("trailingZeroDisplay", ["auto", "stripIfInteger"]) ?? "auto",
  };
}

interface DigitLimits {
  minimumFractionDigits?: number;
  maximumFractionDigits?: number;
  minimumSignificantDigits?: number;
  maximumSignificantDigits?: number;
}

const COMPACT_DIGITS = {
  minimumFractionDigits: 0,
  maximumFractionDigits: 0,
  minimumSignificantDigits: 1,
  maximumSignificantDigits: 2,
};

function readCurrency(options: Options, wanted: boolean) {
  const code = options.text("currency");
  if (code !== undefined && !/^[a-z]{3}$/i.test(code))
    throw new RangeError(`Invalid currency code : ${code}`);
  if (wanted && code === undefined) throw new TypeError("Currency code is required with currency style.");
  const currencyDisplay =
    options.choice("currencyDisplay", ["code", "symbol", "narrowSymbol", "name"]) ?? "symbol";
  const currencySign = options.choice("currencySign", ["standard", "accounting"]) ?? "standard";
  if (!wanted || code === undefined) return undefined;
  if (currencyDisplay === "name") throw options.unsupported("currencyDisplay", currencyDisplay);
  return { currency: code.toUpperCase(), currencyDisplay, currencySign };
}

function readFractionDigits(options: Options, defaultMinimum: number, defaultMaximum: number): DigitLimits {
  const maximum = options.integer("maximumFractionDigits", 0, 100);
  const minimum =
    options.integer("minimumFractionDigits", 0, 100) ?? Math.min(defaultMinimum, maximum ?? 100);
  if (maximum !== undefined && maximum < minimum) {
    throw new RangeError("maximumFractionDigits value is out of range.");
  }
  return {
    minimumFractionDigits: minimum,
    maximumFractionDigits: maximum ?? Math.max(defaultMaximum, minimum),
  };
}

function readSignificantDigits(options: Options): DigitLimits | undefined {
  const minimum = options.integer("minimumSignificantDigits", 1, 21);
  const maximum = options.integer("maximumSignificantDigits", minimum ?? 1, 21);
  if (minimum === undefined && maximum === undefined) return undefined;
  return { minimumSignificantDigits: minimum ?? 1, maximumSignificantDigits: maximum ?? 21 };
}

function readGrouping(options: Options, fallback: "min2" | "auto") {
  const value = options.raw("useGrouping");
  if (value === undefined || value === "true" || value === "false") return fallback;
  if (value === true) return "always";
  return value ? options.choice("useGrouping", ["min2", "auto", "always"]) : false;
}
