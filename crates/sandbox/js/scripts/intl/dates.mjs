import { datesFile, mapValues, numbersFile, supplemental } from "./cldr.mjs";

const STYLES = ["full", "long", "medium", "short"];
const HOUR_CYCLES = { h: "h12", H: "h23" };

export function dateData(id, tag) {
  const calendar = gregorian(id);
  const { appendItems } = calendar.dateTimeFormats;
  const { timeData } = supplemental("timeData");
  const { eraAbbr, eraNames, eraNarrow } = calendar.eras;
  return {
    hourCycle: HOUR_CYCLES[(timeData[tag] ?? timeData[tag.split("-")[1]])._preferred],
    decimal: numbersFile(id, "numbers")["symbols-numberSystem-latn"].decimal,
    names: {
      G: [eraAbbr, eraNames, eraNarrow].map((eras) => [eras[0], eras[1]]),
      M: byWidth(calendar.months.format, Object.values),
      L: byWidth(calendar.months["stand-alone"], Object.values),
      E: byWidth(calendar.days.format, Object.values),
      c: byWidth(calendar.days["stand-alone"], Object.values),
      a: byWidth(calendar.dayPeriods.format, ({ am, pm }) => [am, pm]),
    },
    dateStyles: byStyle(calendar.dateFormats),
    timeStyles: byStyle(calendar.timeFormats),
    joiners: byStyle(calendar["dateTimeFormats-atTime"].standard),
    skeletons: skeletonPatterns(id),
    appendItems: mapValues(
      { era: "Era", year: "Year", weekday: "Day-Of-Week", timeZoneName: "Timezone" },
      (item) => appendItems[item],
    ),
  };
}

function skeletonPatterns(id) {
  const patterns = availableFormats(id);
  // Options cannot ask for quarters, weeks or flexible day periods, and ICU ignores the variants.
  const skeletons = skeletonOrder(id).filter((skeleton) => !/[-QwWB]/.test(skeleton));
  return Object.fromEntries(skeletons.map((skeleton) => [skeleton, patterns[skeleton]]));
}

/** The order that ICU reads them in, which settles ties: a locale's own before those that it inherits. */
function skeletonOrder(id) {
  const patterns = availableFormats(id);
  const skeletons = Object.keys(patterns).sort();
  if (!id.includes("-")) return skeletons;
  const parent = supplemental("parentLocales").parentLocales.parentLocale[id] ?? id.split("-")[0];
  const inherited = availableFormats(parent);
  return [
    ...skeletons.filter((skeleton) => patterns[skeleton] !== inherited[skeleton]),
    ...skeletonOrder(parent),
  ];
}

const availableFormats = (id) => gregorian(id).dateTimeFormats.availableFormats;

const gregorian = (id) => datesFile(id, "ca-gregorian").calendars.gregorian;

const byWidth = (names, list) => [names.abbreviated, names.wide, names.narrow].map((width) => list(width));

const byStyle = (formats) => Object.fromEntries(STYLES.map((style) => [style, formats[style]]));
