// The shapes of the bundles that scripts/intl-data.mjs makes from CLDR.

import type { Host } from "../host";
import type { Locale } from "./locale";

export interface PluralRelation {
  operand: "n" | "i" | "v" | "f" | "t" | "e";
  modulus?: number;
  negated: boolean;
  ranges: [number, number][];
}

export interface PluralRule {
  category: string;
  anyOf: PluralRelation[][];
}

/** By power of ten, then by plural category or exact value. */
export type CompactPatterns = Partial<Record<string, string>>[];

export interface NumberData {
  symbols: Record<
    "decimal" | "group" | "percentSign" | "plusSign" | "minusSign" | "infinity" | "nan",
    string
  >;
  minimumGroupingDigits: number;
  patterns: Record<"decimal" | "percent" | "currency" | "accounting", string>;
  compact: Record<"short" | "long" | "currency", CompactPatterns>;
  plurals: PluralRule[];
}

/** Only what differs from the currency's code, two digits and the locale's own conventions. */
export interface Currency {
  symbol?: string;
  narrowSymbol?: string;
  digits?: number;
  pattern?: string;
  decimal?: string;
  group?: string;
}

export type DateStyle = "full" | "long" | "medium" | "short";

export interface DateData {
  hourCycle: "h12" | "h23";
  decimal: string;
  /** By pattern letter: the abbreviated, wide and narrow names. */
  names: Partial<Record<string, string[][]>>;
  dateStyles: Record<DateStyle, string>;
  timeStyles: Record<DateStyle, string>;
  /** `{1}` is the date and `{0}` the time. */
  joiners: Record<DateStyle, string>;
  skeletons: Record<string, string>;
  /** How to add a field, `{1}`, to a pattern that lacks it, `{0}`. */
  appendItems: Partial<Record<string, string>>;
}

/** A time during which a zone went by a shared name, such as "America_Eastern". */
export interface MetazonePeriod {
  name: string;
  from?: number;
  to?: number;
  /** Given where CLDR and the tz database may disagree on which offset is daylight time. */
  daylightOffset?: number;
}

/** By zone or metazone. An empty string means that there is no such name. */
type ZoneNames = Partial<Record<string, [standard: string, daylight: string]>>;

export interface ZoneNameData {
  hourFormat: string;
  gmtFormat: string;
  short: ZoneNames;
  long: ZoneNames;
}

interface LocaleBundles {
  numbers: NumberData;
  currencies: Partial<Record<string, Currency>>;
  dates: DateData;
  zones: ZoneNameData;
}

interface SharedBundles {
  /** From every lower-case zone name to CLDR's canonical one. */
  "zone-ids": Record<string, string>;
  metazones: Partial<Record<string, MetazonePeriod[]>>;
}

export function localeData<Name extends keyof LocaleBundles>(host: Host, name: Name, locale: Locale) {
  return host.load(`intl-${name}-${locale.dataId.toLowerCase()}`) as LocaleBundles[Name];
}

export function sharedData<Name extends keyof SharedBundles>(host: Host, name: Name) {
  return host.load(`intl-${name}`) as SharedBundles[Name];
}
