/** JSON that keeps integers too long for a JavaScript number, so that no id is shown, sent or saved rounded. */

interface Exact {
  rawJSON: string;
}

/** A browser without these rounds such integers, as `JSON.parse` does. */
const source = JSON as { rawJSON?(text: string): Exact; isRawJSON?(value: unknown): boolean };

/** `JSON.stringify` writes one of these digit for digit. */
export const isExact = (value: unknown): value is Exact => source.isRawJSON?.(value) ?? false;

export function readNumber(text: string): number | Exact {
  const isLong = /^-?[1-9]\d+$/.test(text) && !Number.isSafeInteger(Number(text));
  return (isLong && source.rawJSON?.(text)) || Number(text);
}

const keepDigits = (_: string, value: unknown, context?: { source?: string }) =>
  typeof value === "number" && context?.source ? readNumber(context.source) : value;

/** A reviver makes parsing several times slower, so it is used only where it can matter. */
export const readJson = (text: string): unknown => JSON.parse(text, /\d{16}/.test(text) ? keepDigits : undefined);
