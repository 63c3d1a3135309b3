// Conversions and conventions that the web classes share.
import { reportUnsupported } from "../link";

export const INSPECT = Symbol.for("nodejs.util.inspect.custom");

export type Inspect = (value: unknown, options?: object) => string;

/** Unlike `String`, it refuses a symbol. */
export function toDomString(value: unknown): string {
  return `${value as string}`;
}

export function toUsvString(value: unknown): string {
  return toDomString(value).toWellFormed();
}

export function isObject(value: unknown): value is object {
  return (typeof value === "object" && value !== null) || typeof value === "function";
}

export function isArrayBuffer(value: unknown): value is ArrayBufferLike {
  return value instanceof ArrayBuffer || value instanceof SharedArrayBuffer;
}

/** A view of the same memory, or nothing if the value is not binary data. */
export function viewBytes(value: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  return isArrayBuffer(value) ? new Uint8Array(value) : undefined;
}

export function requireBytes(value: unknown, name: string): Uint8Array {
  const bytes = viewBytes(value);
  if (bytes) return bytes;
  throw withCode(
    new TypeError(`The "${name}" argument must be an ArrayBuffer, Buffer, TypedArray or DataView`),
    "ERR_INVALID_ARG_TYPE",
  );
}

export function concatBytes(parts: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const joined = new Uint8Array(parts.reduce((total, part) => total + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    joined.set(part, offset);
    offset += part.length;
  }
  return joined;
}

export function requireArguments(given: unknown[], count: number): void {
  if (given.length >= count) return;
  throw withCode(
    new TypeError(`${count} argument${count > 1 ? "s" : ""} required, but ${given.length} given`),
    "ERR_MISSING_ARGS",
  );
}

/** The two forms that `Headers` and `URLSearchParams` are made from: a list of pairs, or a record. */
export function toPairs(init: object): [unknown, unknown][] {
  if (!(Symbol.iterator in init)) return Object.entries(init);
  return Array.from(init as Iterable<unknown>, (item) => {
    const pair = isObject(item) && Symbol.iterator in item ? [...(item as Iterable<unknown>)] : [];
    if (pair.length !== 2) throw new TypeError("Each item must be a [name, value] pair");
    return [pair[0], pair[1]];
  });
}

export function withCode<E extends Error>(error: E, code: string): E {
  return Object.assign(error, { code });
}

export function notSupported(what: string, advice?: string): DOMException {
  const message = `${what} is not supported in the sandbox${advice ? `: ${advice}` : ""}`;
  return reportUnsupported(new DOMException(message, "NotSupportedError"));
}

/**
 * Gives each class its public name, which the bundler may have changed. `shown` lists the getters that
 * `console.log` prints for it.
 */
export function nameClass(type: { prototype: object }, name: string, shown?: string[]): void {
  Object.defineProperty(type, "name", { value: name });
  Object.defineProperty(type.prototype, Symbol.toStringTag, { value: name, configurable: true });
  if (!shown) return;
  Object.defineProperty(type.prototype, INSPECT, {
    configurable: true,
    writable: true,
    value(this: Record<string, unknown>, depth: number, options: object, inspect: Inspect) {
      if (depth < 0) return `[${name}]`;
      const fields = Object.fromEntries(shown.map((key) => [key, this[key]]));
      return `${this.constructor.name} ${inspect(fields, { ...options, depth })}`;
    },
  });
}
