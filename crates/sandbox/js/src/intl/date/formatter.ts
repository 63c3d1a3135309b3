import type { Host } from "../../host";
import { type DateData, localeData } from "../data";
import { type Locale, resolveLocale } from "../locale";
import { Options, toNumber, unsupported, withoutUndefined } from "../options";
import { joinParts, type Part } from "../parts";
import { type Caller, type Layout, readLayout } from "./layout";
import { type Field, isNumeric } from "./pattern";
import { resolvedComponents } from "./resolved";
import { offsetAt, resolveZone, type Zone, zoneName } from "./zone";

const LAST_INSTANT = 8.64e15;

export class DateFormatter {
  readonly #host: Host;
  readonly #locale: Locale;
  readonly #data: DateData;
  readonly #zone: Zone;
  readonly #layout: Layout;

  constructor(host: Host, locales: unknown, input: unknown, caller: Caller) {
    this.#host = host;
    this.#locale = resolveLocale(locales);
    const options = new Options("Intl.DateTimeFormat", input);
    options.refuse("calendar", "gregory");
    options.refuse("numberingSystem", "latn");
    this.#data = localeData(host, "dates", this.#locale);
    this.#zone = resolveZone(host, options.text("timeZone"));
    this.#layout = readLayout(this.#data, this.#locale, options, caller);
  }

  resolvedOptions(): object {
    const { pattern, hourCycle, dateStyle, timeStyle } = this.#layout;
    return withoutUndefined({
      locale: this.#locale.tag,
      calendar: "gregory",
      numberingSystem: "latn",
      timeZone: this.#zone.name,
      hourCycle,
      hour12: hourCycle && (hourCycle === "h11" || hourCycle === "h12"),
      ...((dateStyle ?? timeStyle) ? { dateStyle, timeStyle } : resolvedComponents(pattern)),
    });
  }

  format(date: unknown): string {
    // V8 undoes CLDR's narrow space before "PM", which broke web sites, but not in formatToParts.
    return joinParts(this.formatToParts(date)).replaceAll("\u202f", " ");
  }

  formatToParts(date: unknown): Part[] {
    const time = date === undefined ? Date.now() : toNumber(date);
    if (!(Math.abs(time) <= LAST_INSTANT)) throw new RangeError("Invalid time value");
    const epochMs = Math.trunc(time);
    const offset = offsetAt(this.#host, this.#zone, epochMs);
    const local = new Date(epochMs + offset.offsetSeconds * 1000);
    if (Number.isNaN(local.getTime())) throw unsupported("A local time outside the range of Date");

    const parts: Part[] = [];
    for (const item of this.#layout.pattern) {
      const last = parts.at(-1);
      if (typeof item !== "string") {
        const value =
          item.name === "timeZoneName"
            ? zoneName(this.#host, this.#locale, this.#zone, epochMs, offset, item)
            : fieldText(this.#data, item, local);
        parts.push({ type: item.name, value });
      } else if (last?.type === "literal") last.value += item;
      else parts.push({ type: "literal", value: item });
    }
    return parts;
  }
}

/** `local` holds the wall-clock time as if it were UTC. */
function fieldText(data: DateData, field: Field, local: Date): string {
  const { name, letter, length } = field;
  const value = fieldValue(letter, local);
  if (!isNumeric(field)) {
    const text = data.names[letter]?.[Math.max(length - 3, 0)]?.[name === "month" ? value - 1 : value];
    if (text === undefined) throw unsupportedLetter(letter);
    return text;
  }
  if (letter === "S") return String(value).padStart(3, "0").slice(0, length);
  return String(letter === "y" && length === 2 ? value % 100 : value).padStart(length, "0");
}

function fieldValue(letter: string, local: Date): number {
  switch (letter) {
    case "G":
      return local.getUTCFullYear() > 0 ? 1 : 0;
    case "y":
      return local.getUTCFullYear() > 0 ? local.getUTCFullYear() : 1 - local.getUTCFullYear();
    case "M":
    case "L":
      return local.getUTCMonth() + 1;
    case "E":
    case "c":
      return local.getUTCDay();
    case "d":
      return local.getUTCDate();
    case "a":
      return local.getUTCHours() < 12 ? 0 : 1;
    case "K":
      return local.getUTCHours() % 12;
    case "h":
      return local.getUTCHours() % 12 || 12;
    case "H":
      return local.getUTCHours();
    case "k":
      return local.getUTCHours() || 24;
    case "m":
      return local.getUTCMinutes();
    case "s":
      return local.getUTCSeconds();
    case "S":
      return local.getUTCMilliseconds();
    default:
      throw unsupportedLetter(letter);
  }
}

function unsupportedLetter(letter: string): RangeError {
  return unsupported(`The date field "${letter}", which this locale uses for these options,`);
}
