import DATA_IDS from "./locales.json";
import { toText, unsupported } from "./options";

export interface Locale {
  tag: string;
  language: string;
  /** The CLDR locale that holds its data. */
  dataId: string;
}

const LOCALES = new Map<string, Locale>();
for (const [tag, dataId] of Object.entries(DATA_IDS)) {
  const language = tag.slice(0, tag.indexOf("-"));
  // Node reports Norwegian without its region.
  LOCALES.set(tag.toLowerCase(), { tag: language === "nb" ? language : tag, language, dataId });
  if (dataId === language) LOCALES.set(language, { tag: language, language, dataId });
}

const WELL_FORMED_TAG = /^([a-z]{2,3}|[a-z]{5,8})(-[a-z\d]{1,8})*$/i;

/** There is no falling back to a later locale in the list, since Node may well have the first. */
export function resolveLocale(locales: unknown): Locale {
  return find(requestedTags(locales)[0] ?? "en-US");
}

export function supportedLocalesOf(locales: unknown): string[] {
  return [...new Set(requestedTags(locales).map((tag) => find(tag).tag))];
}

function requestedTags(locales: unknown): string[] {
  if (locales === undefined) return [];
  if (locales === null) throw new TypeError("Incorrect locale information provided");
  const list = typeof locales === "string" ? [locales] : Array.prototype.slice.call(locales);
  return list.flatMap((item: unknown) => {
    if (typeof item !== "string" && Object(item) !== item) {
      throw new TypeError("Language ID should be string or object.");
    }
    const tag = toText(item);
    if (!WELL_FORMED_TAG.test(tag)) throw new RangeError("Incorrect locale information provided");
    // "default" is a popular way to ask for the default locale. It works because no language has that code.
    return tag === "default" ? [] : tag;
  });
}

function find(tag: string): Locale {
  const locale = LOCALES.get(tag.toLowerCase());
  if (locale) return locale;
  const tags = Object.keys(DATA_IDS).join(", ");
  throw unsupported(`The locale "${tag}"`, `Use one of these, or its language alone: ${tags}`);
}
