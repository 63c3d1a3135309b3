// The `Buffer` constructor and its static methods.
import { concatBytes, isArrayBuffer, isObject, viewBytes } from "../web/webidl";
import { invalidType, plainView, requireInteger } from "./checks";
import { encode, findEncoding, requireEncoding } from "./encodings";
import { compareBytes, fill, methods } from "./methods";
import { numberMethods } from "./numbers";

/** A function, not a class: old code calls it without `new`, and `subarray` and `map` call it with. */
export function Buffer(value: unknown, encodingOrOffset?: unknown, length?: number): Uint8Array {
  return typeof value === "number" ? alloc(value) : from(value, encodingOrOffset, length);
}

/** Turns an array that nothing else refers to into a `Buffer`. */
function adopt(bytes: Uint8Array): Uint8Array {
  return Object.setPrototypeOf(bytes, Buffer.prototype as object) as Uint8Array;
}

function alloc(size: unknown, value?: unknown, encoding?: unknown): Uint8Array {
  const length = requireInteger(
    typeof size === "number" && size > 0 ? Math.trunc(size) : size,
    "size",
    0,
    Number.MAX_SAFE_INTEGER,
  );
  const buffer = adopt(new Uint8Array(length));
  return value === undefined ? buffer : fill(buffer, value, [0, length, encoding]);
}

function from(value: unknown, encodingOrOffset?: unknown, length?: number): Uint8Array {
  if (typeof value === "string")
    return adopt(encode(value, requireEncoding(typeof encodingOrOffset === "string" && encodingOrOffset)));
  if (isArrayBuffer(value))
    return adopt(new Uint8Array(value, encodingOrOffset as number | undefined, length));
  if (value instanceof String) return from(value.valueOf(), encodingOrOffset);
  if (isObject(value) && typeof value !== "function") {
    if ("length" in value || ArrayBuffer.isView(value))
      return adopt(new Uint8Array(value as ArrayLike<number>));
    const { type, data } = value as Record<string, unknown>;
    if (type === "Buffer" && Array.isArray(data)) return adopt(new Uint8Array(data));
  }
  throw invalidType("value", "a string, Buffer, ArrayBuffer, Array or array-like object");
}

function concat(list: unknown, totalLength?: unknown): Uint8Array {
  if (!Array.isArray(list)) throw invalidType("list", "an instance of Array");
  const joined = concatBytes(list.map((item, index) => plainView(item, `list[${index}]`)));
  if (totalLength === undefined || list.length === 0) return adopt(joined);
  const buffer = alloc(totalLength);
  buffer.set(joined.subarray(0, buffer.length));
  return buffer;
}

function byteLength(value: unknown, encoding?: unknown): number {
  const bytes =
    typeof value === "string" ? encode(value, findEncoding(encoding) ?? "utf8") : viewBytes(value);
  if (!bytes) throw invalidType("string", "a string, Buffer or ArrayBuffer");
  return bytes.length;
}

Object.assign(Buffer, {
  from,
  of: (...bytes: number[]) => from(bytes),
  alloc,
  allocUnsafe: (size: unknown) => alloc(size),
  allocUnsafeSlow: (size: unknown) => alloc(size),
  concat,
  byteLength,
  compare: (left: unknown, right: unknown) => compareBytes(plainView(left, "buf1"), plainView(right, "buf2")),
  isBuffer: (value: unknown) => value instanceof Buffer,
  isEncoding: (name: unknown) => findEncoding(name) !== undefined,
});
Object.assign(Buffer.prototype as object, methods, numberMethods());
Object.setPrototypeOf(Buffer, Uint8Array);
Object.setPrototypeOf(Buffer.prototype, Uint8Array.prototype);
