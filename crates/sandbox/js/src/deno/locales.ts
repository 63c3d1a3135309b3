// Deno has data for fewer locales than Node. V8 would format the others as English, and the tool would get the blame.
import { notSupported } from "../web/webidl";

const FORMATTERS = ["Collator", "DateTimeFormat", "ListFormat", "NumberFormat", "PluralRules", "RelativeTimeFormat"];
/** No engine has data for these. Code writes them to ask for the default locale. */
const DEFAULT_LOCALE_NAMES = ["default", "und"];

function requireLocale(locales: unknown, formatter: typeof Intl.NumberFormat): void {
  const named = Intl.getCanonicalLocales(locales as string[] | undefined);
  const wanted = named.filter((locale) => !DEFAULT_LOCALE_NAMES.includes(locale));
  if (wanted.length > 0 && formatter.supportedLocalesOf(wanted).length === 0) {
    throw notSupported(`The locale ${wanted.join(", ")}`);
  }
}

export function refuseMissingLocales(): void {
  const { NumberFormat } = Intl;
  const guard = (owner: object, name: string, position = 0) => {
    const original = Reflect.get(owner, name) as (...args: unknown[]) => unknown;
    const guarded = new Proxy(original, {
      apply(target, receiver, args: unknown[]) {
        requireLocale(args[position], NumberFormat);
        return Reflect.apply(target, receiver, args);
      },
      construct(target, args: unknown[], newTarget) {
        requireLocale(args[position], NumberFormat);
        return Reflect.construct(target, args, newTarget) as object;
      },
    });
    Reflect.set(owner, name, guarded);
  };
  for (const name of FORMATTERS) guard(Intl, name);
  for (const owner of [Number.prototype, BigInt.prototype, Date.prototype]) guard(owner, "toLocaleString");
  guard(Date.prototype, "toLocaleDateString");
  guard(Date.prototype, "toLocaleTimeString");
  guard(String.prototype, "localeCompare", 1);
}
