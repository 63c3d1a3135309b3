/** JSON parsing that preserves integers too long for a JavaScript number, so that an id is never rounded. */

interface RawJson {
  rawJSON: string;
}

/** In a browser without these two functions, long integers are rounded. */
const nativeJson = JSON as { rawJSON?(text: string): RawJson; isRawJSON?(value: unknown): boolean };

/** `JSON.stringify` writes such a value with all of its digits. */
export const isRawJson = (value: unknown): value is RawJson => nativeJson.isRawJSON?.(value) ?? false;

export function readNumber(text: string): number | RawJson {
  const isLong = /^-?[1-9]\d+$/.test(text) && !Number.isSafeInteger(Number(text));
  return (isLong && nativeJson.rawJSON?.(text)) || Number(text);
}

const reviveLongIntegers = (_: string, value: unknown, context?: { source?: string }) =>
  typeof value === "number" && context?.source ? readNumber(context.source) : value;

/** A reviver makes parsing several times slower, so it is used only if the text has a long number. */
export const readJson = (text: string): unknown =>
  JSON.parse(text, /\d{16}/.test(text) ? reviveLongIntegers : undefined);
