// Turns the options of Intl.DateTimeFormat into a pattern.

import type { DateData, DateStyle } from "../data";
import type { Locale } from "../locale";
import type { Options } from "../options";
import { combine, fieldsOf, parsePattern, type Pattern, patternText } from "./pattern";
import { bestPattern } from "./skeleton";

/** Which `toLocale...String` method is asking, or the constructor. Each has its own default fields. */
export type Caller = "all" | "date" | "time" | "constructor";

type HourCycle = keyof typeof HOUR_LETTERS;

export interface Layout {
  pattern: Pattern;
  hourCycle: HourCycle | undefined;
  dateStyle?: DateStyle | undefined;
  timeStyle?: DateStyle | undefined;
}

const HOUR_LETTERS = { h11: "K", h12: "h", h23: "H", h24: "k" };
const STYLES = ["full", "long", "medium", "short"] as const;

/** The skeleton for each value of each component option. */
const COMPONENTS: Record<string, Record<string, string>> = {
  weekday: { narrow: "EEEEE", long: "EEEE", short: "E" },
  era: { narrow: "GGGGG", long: "GGGG", short: "GGG" },
  year: { "2-digit": "yy", numeric: "y" },
  month: { narrow: "MMMMM", long: "MMMM", short: "MMM", "2-digit": "MM", numeric: "M" },
  day: { "2-digit": "dd", numeric: "d" },
  hour: { "2-digit": "HH", numeric: "H" },
  minute: { "2-digit": "mm", numeric: "m" },
  second: { "2-digit": "ss", numeric: "s" },
  timeZoneName: {
    long: "zzzz",
    short: "z",
    longOffset: "OOOO",
    shortOffset: "O",
    longGeneric: "vvvv",
    shortGeneric: "v",
  },
};

export function readLayout(data: DateData, locale: Locale, options: Options, caller: Caller): Layout {
  const hourCycle = readHourCycle(data, locale, options);
  const skeleton = readComponents(options);
  const dateStyle = options.choice("dateStyle", STYLES);
  const timeStyle = options.choice("timeStyle", STYLES);
  if (!dateStyle && !timeStyle) {
    const pattern = patternFor(data, skeleton + defaultFields(skeleton, caller), hourCycle);
    // An hour that was only added by default keeps the locale's way of counting noon and midnight.
    return skeleton.includes("H")
      ? { pattern: withClock(pattern, hourCycle), hourCycle }
      : { pattern, hourCycle: undefined };
  }
  if (skeleton)
    throw new TypeError(
      `Invalid option : ${dateStyle ? "dateStyle" : "timeStyle"} cannot be combined with component options`,
    );
  if (caller === "date" && timeStyle) throw new TypeError("Invalid option : timeStyle");
  if (caller === "time" && dateStyle) throw new TypeError("Invalid option : dateStyle");
  const pattern = stylePattern(data, dateStyle, timeStyle, hourCycle);
  return { pattern, hourCycle: timeStyle && hourCycle, dateStyle, timeStyle };
}

function readHourCycle(data: DateData, locale: Locale, options: Options): HourCycle {
  const hour12 = options.flag("hour12");
  const hourCycle = options.choice("hourCycle", ["h11", "h12", "h23", "h24"]);
  if (hour12 === undefined) return hourCycle ?? data.hourCycle;
  if (!hour12) return "h23";
  return locale.tag === "ja-JP" ? "h11" : "h12";
}

function readComponents(options: Options): string {
  options.refuse("dayPeriod");
  options.choice("formatMatcher", ["basic", "best fit"]);
  let skeleton = "S".repeat(options.integer("fractionalSecondDigits", 1, 3) ?? 0);
  for (const [name, skeletons] of Object.entries(COMPONENTS)) {
    const value = options.choice(name, Object.keys(skeletons));
    if (value?.endsWith("Generic")) throw options.unsupported(name, value);
    if (value) skeleton += skeletons[value] ?? "";
  }
  return skeleton;
}

function defaultFields(skeleton: string, caller: Caller): string {
  const hasDate = /[EyMd]/.test(skeleton);
  const hasTime = /[HmsS]/.test(skeleton);
  if (caller === "date") return hasDate ? "" : "yMd";
  if (caller === "time") return hasTime ? "" : "Hms";
  if (hasDate || hasTime) return "";
  return caller === "all" ? "yMdHms" : "yMd";
}

function stylePattern(
  data: DateData,
  dateStyle: DateStyle | undefined,
  timeStyle: DateStyle | undefined,
  hourCycle: HourCycle,
): Pattern {
  const date = dateStyle ? parsePattern(data.dateStyles[dateStyle]) : [];
  if (!timeStyle) return date;
  const time = parsePattern(data.timeStyles[timeStyle]);
  const pattern = dateStyle ? combine(data.joiners[dateStyle], time, date) : time;
  const fields = fieldsOf(pattern).filter((field) => field.name !== "dayPeriod");
  if (fields.some((field) => field.letter === HOUR_LETTERS[hourCycle])) return pattern;
  // The locale has no style for this clock, so the same fields are looked up as a skeleton.
  return withClock(patternFor(data, patternText(fields), hourCycle), hourCycle);
}

function withClock(pattern: Pattern, hourCycle: HourCycle): Pattern {
  return pattern.map((item) =>
    typeof item !== "string" && item.name === "hour" ? { ...item, letter: HOUR_LETTERS[hourCycle] } : item,
  );
}

const patterns = new Map<DateData, Map<string, Pattern>>();

/** Remembered, because a loop that calls `toLocaleString` asks for the same one each time. */
function patternFor(data: DateData, skeleton: string, hourCycle: HourCycle): Pattern {
  const known = patterns.get(data) ?? new Map<string, Pattern>();
  patterns.set(data, known);
  const key = skeleton + hourCycle;
  const pattern = known.get(key) ?? bestPattern(data, fieldsOf(withClock(parsePattern(skeleton), hourCycle)));
  known.set(key, pattern);
  return pattern;
}
