// The engine's `toLocale...` methods ignore their arguments. These load `Intl` when first called.
import { host } from "../link";
import { GuestTypeError, apply, define, toText } from "./intrinsics";

type DatePart = "all" | "date" | "time";

interface IntlBundle {
  numberToLocaleString(value: number | bigint, locales: unknown, options: unknown): string;
  dateToLocaleString(date: Date, locales: unknown, options: unknown, part: DatePart): string;
  localeCompare(left: string, right: string, locales: unknown, options: unknown): number;
  toLocaleCase(text: string, locales: unknown, which: "upper" | "lower"): string;
}

interface Localizable {
  toLocaleString(locales: unknown, options: unknown): unknown;
}

const intl = () => host.load("intl") as IntlBundle;

function receiverText(receiver: unknown): string {
  if (receiver === null || receiver === undefined)
    throw new GuestTypeError("A String method was called on null or undefined");
  return toText(receiver);
}

export function installLocaleMethods(): void {
  for (const { prototype } of [Number, BigInt]) {
    const valueOf: () => number | bigint = prototype.valueOf;
    define(
      prototype,
      "toLocaleString",
      function toLocaleString(this: unknown, locales: unknown, options: unknown) {
        return intl().numberToLocaleString(apply(valueOf, this, []), locales, options);
      },
    );
  }

  const { getTime } = Date.prototype;
  const defineDateMethod = (name: string, part: DatePart) => {
    define(Date.prototype, name, function (this: Date, locales: unknown, options: unknown) {
      const time: number = apply(getTime, this, []);
      return time === time ? intl().dateToLocaleString(this, locales, options, part) : "Invalid Date";
    });
  };
  defineDateMethod("toLocaleString", "all");
  defineDateMethod("toLocaleDateString", "date");
  defineDateMethod("toLocaleTimeString", "time");
  for (const name of ["toString", "toTimeString"] as const) {
    const withoutZoneName = Date.prototype[name];
    define(Date.prototype, name, function (this: Date) {
      const text: string = apply(withoutZoneName, this, []);
      return text === "Invalid Date" ? text : `${text} (Coordinated Universal Time)`;
    });
  }

  define(
    String.prototype,
    "localeCompare",
    function localeCompare(this: unknown, other: unknown, locales: unknown, options: unknown) {
      return intl().localeCompare(receiverText(this), toText(other), locales, options);
    },
  );
  define(String.prototype, "toLocaleUpperCase", function toLocaleUpperCase(this: unknown, locales: unknown) {
    return intl().toLocaleCase(receiverText(this), locales, "upper");
  });
  define(String.prototype, "toLocaleLowerCase", function toLocaleLowerCase(this: unknown, locales: unknown) {
    return intl().toLocaleCase(receiverText(this), locales, "lower");
  });

  function toLocaleString(
    this: ArrayLike<Localizable | null | undefined>,
    locales: unknown,
    options: unknown,
  ) {
    let text = "";
    for (let index = 0; index < this.length; index++) {
      if (index > 0) text += ",";
      const item = this[index];
      if (item !== null && item !== undefined) text += toText(item.toLocaleString(locales, options));
    }
    return text;
  }
  define(Array.prototype, "toLocaleString", toLocaleString);
  define(Object.getPrototypeOf(Uint8Array.prototype) as object, "toLocaleString", toLocaleString);
}
