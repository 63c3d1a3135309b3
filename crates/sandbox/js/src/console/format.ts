// Format strings, as in Node's `util.format`.
import { inspect } from "./inspect";
import { showPrimitive } from "./primitives";

/** Whether guest code, rather than the language, says how this object becomes a string. */
function hasOwnStringForm(value: object): boolean {
  return [Symbol.toPrimitive, "toString"].some((key) => {
    let holder: object | null = value;
    while (holder && !Object.hasOwn(holder, key)) holder = Reflect.getPrototypeOf(holder);
    if (!holder || typeof Reflect.get(holder, key) !== "function") return false;
    const builtIns = [Object, Array, Error, Date, RegExp, Number, String, Boolean, Symbol, BigInt];
    return !builtIns.some((type) => type.prototype === holder);
  });
}

function asString(value: unknown): string {
  if (typeof value === "string" || typeof value === "function") return String(value);
  if (typeof value !== "object" || value === null) return showPrimitive(value);
  return hasOwnStringForm(value) ? String(value) : inspect(value, { depth: 0 });
}

function asNumber(value: unknown, convert: (value: string) => number): string {
  return typeof value === "symbol" ? "NaN" : showPrimitive(convert(value as string));
}

function asJson(value: unknown): string {
  try {
    return String(JSON.stringify(value));
  } catch (error) {
    if (error instanceof TypeError && error.message.includes("circular")) return "[Circular]";
    throw error;
  }
}

const CONVERSIONS: Record<string, (value: unknown) => string> = {
  "%s": asString,
  "%d": (value) => (typeof value === "bigint" ? showPrimitive(value) : asNumber(value, Number)),
  "%i": (value) => (typeof value === "bigint" ? showPrimitive(value) : asNumber(value, parseInt)),
  "%f": (value) => asNumber(value, parseFloat),
  "%j": asJson,
  "%o": (value) => inspect(value, { showHidden: true, depth: 4 }),
  "%O": (value) => inspect(value),
  "%c": () => "",
};

export function format(args: unknown[]): string {
  const rest = [...args];
  const parts = [];
  if (typeof rest[0] === "string" && rest.length > 1) {
    const template = rest.shift() as string;
    parts.push(
      template.replace(/%[sdifjoOc%]/g, (specifier) => {
        const convert = CONVERSIONS[specifier];
        if (!convert) return "%";
        return rest.length > 0 ? convert(rest.shift()) : specifier;
      }),
    );
  }
  return [...parts, ...rest.map((value) => (typeof value === "string" ? value : inspect(value)))].join(" ");
}
