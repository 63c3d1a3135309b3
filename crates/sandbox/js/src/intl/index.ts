// Intl and the toLocale... methods. Each gives Node's answer or throws; none gives an approximate one.

import { bundle, host } from "../link";
import { toLocaleCase } from "./casing";
import { localeCompare } from "./collation";
import { DateFormatter } from "./date/formatter";
import { createIntl } from "./namespace";
import { NumberFormatter } from "./number/formatter";

export interface IntlExports {
  Intl: object;
  numberToLocaleString(value: number | bigint, locales: unknown, options: unknown): string;
  dateToLocaleString(date: Date, locales: unknown, options: unknown, part: "all" | "date" | "time"): string;
  localeCompare(left: string, right: string, locales: unknown, options: unknown): number;
  toLocaleCase(text: string, locales: unknown, which: "upper" | "lower"): string;
}

export default bundle((): IntlExports => ({
  Intl: createIntl(
    (locales, options) => new NumberFormatter(host, locales, options),
    (locales, options) => new DateFormatter(host, locales, options, "constructor"),
  ),
  numberToLocaleString: (value, locales, options) =>
    new NumberFormatter(host, locales, options).format(value),
  dateToLocaleString(date, locales, options, part) {
    const time = Date.prototype.getTime.call(date);
    return Number.isNaN(time) ? "Invalid Date" : new DateFormatter(host, locales, options, part).format(time);
  },
  localeCompare,
  toLocaleCase,
}));
