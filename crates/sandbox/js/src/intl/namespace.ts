// The Intl object that guest code sees.

import { supportedLocalesOf } from "./locale";
import { unsupported } from "./options";
import type { Part } from "./parts";

interface Formatter {
  format(value: unknown): string;
  formatToParts(value: unknown): Part[];
  resolvedOptions(): object;
}

type MakeFormatter = (locales: unknown, options: unknown) => Formatter;

const UNSUPPORTED_CONSTRUCTORS = [
  "Collator",
  "DisplayNames",
  "ListFormat",
  "Locale",
  "PluralRules",
  "RelativeTimeFormat",
  "Segmenter",
];
const UNSUPPORTED_FUNCTIONS = ["getCanonicalLocales", "supportedValuesOf"];

export function createIntl(makeNumberFormatter: MakeFormatter, makeDateFormatter: MakeFormatter): object {
  const intl = Object.defineProperty({}, Symbol.toStringTag, { value: "Intl", configurable: true });
  const define = (name: string, value: object) => {
    Object.defineProperty(value, "name", { value: name });
    Object.defineProperty(intl, name, { value, writable: true, configurable: true });
  };
  define("NumberFormat", formatClass("Intl.NumberFormat", makeNumberFormatter));
  define("DateTimeFormat", formatClass("Intl.DateTimeFormat", makeDateFormatter));
  for (const name of UNSUPPORTED_FUNCTIONS) define(name, refusal(`Intl.${name}`));
  for (const name of UNSUPPORTED_CONSTRUCTORS) {
    define(name, Object.assign(refusal(`Intl.${name}`), { supportedLocalesOf: refusal(`Intl.${name}`) }));
  }
  return intl;
}

/** Not an arrow function, so that `new` reaches the message too. */
function refusal(what: string) {
  return function (): never {
    throw unsupported(what);
  };
}

function formatClass(name: string, makeFormatter: MakeFormatter): object {
  class Format {
    readonly #formatter: Formatter;
    readonly #format = (value: unknown) => this.#formatter.format(value);

    constructor(...[locales, options]: unknown[]) {
      this.#formatter = makeFormatter(locales, options);
    }

    static supportedLocalesOf(locales: unknown): string[] {
      return supportedLocalesOf(locales);
    }

    get format(): (value: unknown) => string {
      return this.#format;
    }

    formatToParts(value: unknown): Part[] {
      return this.#formatter.formatToParts(value);
    }

    formatRange(): never {
      throw unsupported(`${name}.prototype.formatRange`);
    }

    formatRangeToParts(): never {
      throw unsupported(`${name}.prototype.formatRangeToParts`);
    }

    resolvedOptions(): object {
      return this.#formatter.resolvedOptions();
    }
  }
  // These two constructors also work without `new`.
  const callable = new Proxy(Format, { apply: (_target, _this, values: unknown[]) => new Format(...values) });
  Object.defineProperties(Format.prototype, {
    constructor: { value: callable },
    [Symbol.toStringTag]: { value: name, configurable: true },
  });
  return callable;
}
