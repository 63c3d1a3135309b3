// Primitives and property keys, as Node prints them.

const NAMED_ESCAPES: Record<string, string> = {
  "\b": "\\b",
  "\t": "\\t",
  "\n": "\\n",
  "\f": "\\f",
  "\r": "\\r",
  "\\": "\\\\",
};

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function chooseQuote(text: string): string {
  if (!text.includes("'")) return "'";
  if (!text.includes('"')) return '"';
  return text.includes("`") || text.includes("${") ? "'" : "`";
}

export function quote(text: string): string {
  const mark = chooseQuote(text);
  const escaped = text.replace(/[\p{Cc}\p{Cs}\\']/gu, (character) => {
    if (character === "'") return mark === "'" ? "\\'" : character;
    const hex = character.charCodeAt(0).toString(16);
    return (
      NAMED_ESCAPES[character] ?? (hex.length > 2 ? `\\u${hex}` : `\\x${hex.toUpperCase().padStart(2, "0")}`)
    );
  });
  return mark + escaped + mark;
}

export function showPrimitive(value: unknown): string {
  if (typeof value === "string") return quote(value);
  if (typeof value === "bigint") return `${value}n`;
  return Object.is(value, -0) ? "-0" : String(value);
}

export function showKey(key: string | symbol, enumerable: boolean): string {
  if (typeof key === "symbol" || !enumerable) return `[${String(key)}]`;
  if (key === "__proto__") return "['__proto__']";
  return /^[A-Za-z_]\w*$/.test(key) ? key : quote(key);
}

export function showBytes(bytes: Uint8Array, limit: number): string {
  const pairs = bytes.subarray(0, limit).toHex().match(/../g) ?? [];
  return pairs.join(" ") + (bytes.length > limit ? ` ... ${plural(bytes.length - limit, "more byte")}` : "");
}
