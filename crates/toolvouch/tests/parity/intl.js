// A tool that must give the same result in the sandbox as in Node, with TZ=UTC and the locale en-US.

const WINTER = new Date("2024-01-15T15:04:05.678Z");
const SUMMER = new Date("2024-07-04T00:30:00Z");
const LOCALES =
  "en-US en-GB en-CA en-AU en-IN da-DK de-DE es-ES es-MX fr-FR hi-IN it-IT ja-JP ko-KR nb-NO nl-NL pl-PL pt-BR ru-RU sv-SE tr-TR zh-CN".split(
    " ",
  );

const number = (locale, options, ...values) => values.map(new Intl.NumberFormat(locale, options).format);
const money = (locale, currency, options, ...values) =>
  number(locale, { style: "currency", currency, ...options }, ...values);
const date = (locale, options, ...dates) => dates.map(new Intl.DateTimeFormat(locale, options).format);
const zoned = (timeZone, timeZoneName) =>
  date("en-US", { hour: "numeric", minute: "2-digit", timeZone, timeZoneName }, WINTER, SUMMER);
const sorted = (words, locale, options) =>
  words.split(" ").sort((left, right) => left.localeCompare(right, locale, options));

const snippets = {
  "number: default": () =>
    [1234567.891, 0.0004, -0, NaN, -Infinity, 1e21].map((value) => value.toLocaleString()),
  "number: every locale": () => LOCALES.map((locale) => (-1234567.891).toLocaleString(locale)),
  "number: Spanish groups from five digits": () => number("es", {}, 1234, 12345),
  "number: no grouping": () => number("en", { useGrouping: false }, 1234567),
  "number: rounds the decimal form": () => number("en", { maximumFractionDigits: 2 }, 1.005, 1.255, 9.999),
  "number: half to even": () =>
    number("en", { maximumFractionDigits: 0, roundingMode: "halfEven" }, 0.5, 1.5, 2.5),
  "number: significant digits": () =>
    number("en", { minimumSignificantDigits: 2, maximumSignificantDigits: 3 }, 123456, 0.00012345, 1, 0),
  "number: padded integer": () => number("en", { minimumIntegerDigits: 2 }, 7),
  "number: percent": () =>
    ["en", "de", "tr"].map((locale) => number(locale, { style: "percent" }, 0.285, -12)),
  "number: sign": () => number("en", { signDisplay: "exceptZero" }, 1, 0, -0.0001, -1),
  "number: BigInt": () => 123456789012345678901234567890n.toLocaleString("de-DE"),
  "number: a string keeps its digits": () => number("en", {}, "9007199254740993.125"),
  "number: dollars": () => money("en-US", "USD", {}, 1234.5, -0.5),
  "number: euro in German": () => money("de-DE", "EUR", {}, 1234.5),
  "number: yen has no fraction": () => money("ja-JP", "JPY", {}, 1234.5),
  "number: rupees in lakhs": () => money("en-IN", "INR", {}, 12345678.9),
  "number: currency code": () => money("en", "usd", { currencyDisplay: "code" }, -5),
  "number: narrow symbol": () => [
    ...money("en", "CAD", {}, 5),
    ...money("en", "CAD", { currencyDisplay: "narrowSymbol" }, 5),
  ],
  "number: accounting": () => money("en", "USD", { currencySign: "accounting" }, -5),
  "number: compact": () => number("en", { notation: "compact" }, 999, 1234, 15300, 999999, 2.5e9, 1e16),
  "number: compact words agree in number": () =>
    number("ru", { notation: "compact", compactDisplay: "long" }, 1000, 2000, 5000, 1500),
  "number: compact in Japanese": () => number("ja", { notation: "compact" }, 1234, 123456789),
  "number: compact dollars": () =>
    money("en", "USD", { notation: "compact", minimumFractionDigits: 0, maximumFractionDigits: 1 }, 1250000),
  "number: parts": () =>
    new Intl.NumberFormat("fr-FR", { style: "currency", currency: "EUR" }).formatToParts(-1234.5),
  "number: resolved options": () => Intl.NumberFormat("de", { style: "percent" }).resolvedOptions(),
  "number: currency missing": () => number("en", { style: "currency" }, 1),
  "number: digits out of range": () =>
    number("en", { minimumFractionDigits: 3, maximumFractionDigits: 1 }, 1),
  "number: malformed locale": () => (1).toLocaleString("en_US"),

  "date: default": () => [WINTER.toLocaleString(), WINTER.toLocaleDateString(), WINTER.toLocaleTimeString()],
  "date: every locale": () => LOCALES.map((locale) => WINTER.toLocaleDateString(locale)),
  "date: month names in every locale": () =>
    LOCALES.map((locale) =>
      WINTER.toLocaleDateString(locale, { year: "numeric", month: "long", day: "numeric" }),
    ),
  "date: date styles": () =>
    ["full", "long", "medium", "short"].map((dateStyle) => date("en-US", { dateStyle }, WINTER)),
  "date: both styles": () =>
    ["en-US", "de-DE", "ja-JP"].map((locale) =>
      date(locale, { dateStyle: "long", timeStyle: "short" }, WINTER),
    ),
  "date: a style on the other clock": () => date("en-US", { timeStyle: "medium", hourCycle: "h23" }, WINTER),
  "date: weekday and time": () =>
    date(
      "en-US",
      { weekday: "short", month: "short", day: "numeric", hour: "numeric", minute: "2-digit" },
      WINTER,
    ),
  "date: a month alone is nominative": () => [
    date("ru", { month: "long" }, WINTER),
    date("ru", { month: "long", day: "numeric" }, WINTER),
  ],
  "date: the default locale by name": () => WINTER.toLocaleString("default", { month: "long" }),
  "date: midnight on each clock": () =>
    ["h11", "h12", "h23", "h24"].map((hourCycle) =>
      date("en-US", { hour: "numeric", minute: "numeric", hourCycle }, SUMMER),
    ),
  "date: milliseconds": () =>
    date("de", { minute: "2-digit", second: "2-digit", fractionalSecondDigits: 3 }, WINTER),
  "date: before the common era": () =>
    date("en", { year: "numeric", era: "short" }, new Date("-000043-03-15T00:00Z")),
  "date: New York": () => [zoned("America/New_York", "short"), zoned("america/new_york", "long")],
  "date: Dublin in summer": () => zoned("Europe/Dublin", "long"),
  "date: half-hour offsets": () =>
    ["short", "shortOffset", "longOffset"].map((name) => zoned("Asia/Kolkata", name)),
  "date: the hour that clocks skip": () =>
    date(
      "sv-SE",
      { dateStyle: "short", timeStyle: "medium", timeZone: "Europe/Berlin" },
      1711846799000,
      1711846800000,
    ),
  "date: parts": () =>
    new Intl.DateTimeFormat("en-GB", {
      dateStyle: "medium",
      timeStyle: "short",
      timeZone: "Asia/Tokyo",
    }).formatToParts(WINTER),
  "date: resolved options": () => Intl.DateTimeFormat().resolvedOptions(),
  "date: invalid date as text": () => new Date(NaN).toLocaleDateString(),
  "date: invalid date in a formatter": () => date("en", {}, NaN),
  "date: unknown zone": () => zoned("Mars/Olympus", "short"),
  "date: a style with a component": () => date("en", { dateStyle: "long", hour: "numeric" }, WINTER),

  "compare: case and accents": () =>
    sorted("Zebra côté cote Côte coté apple Äpfel Apple straße strasse Øre ore _x 1"),
  "compare: numeric": () => sorted("file10 file2 File1 file02b", "en", { numeric: true }),
  "compare: sensitivity": () =>
    ["base", "accent", "case", "variant"].map((sensitivity) =>
      ["á", "A"].map((other) => "a".localeCompare(other, "en", { sensitivity })),
    ),
  "case: Turkish": () => [
    "istanbul ılık".toLocaleUpperCase("tr"),
    "İI".toLocaleLowerCase("tr-TR"),
    "ißI".toLocaleUpperCase(),
  ],
};

async function execute() {
  const results = {};
  for (const [name, snippet] of Object.entries(snippets)) {
    try {
      results[name] = { value: await snippet() };
    } catch (error) {
      results[name] = { threw: error.name };
    }
  }
  return results;
}
