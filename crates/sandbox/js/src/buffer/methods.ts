// The methods of a `Buffer`, apart from those that read and write numbers.
import { showBytes } from "../console/primitives";
import { truncateUtf8 } from "../web/utf8";
import { INSPECT, withCode } from "../web/webidl";
import { invalidType, plainView, requireInteger } from "./checks";
import { decode, encode, requireEncoding } from "./encodings";

const LARGEST = Number.MAX_SAFE_INTEGER;

export function compareBytes(left: Uint8Array, right: Uint8Array): number {
  const shared = Math.min(left.length, right.length);
  let index = 0;
  while (index < shared && left[index] === right[index]) index++;
  return Math.sign((left[index] ?? -1) - (right[index] ?? -1));
}

/** Several methods take optional numbers, then an encoding in whichever place comes next. */
function splitEncoding(args: unknown[]): [numbers: unknown[], encoding: unknown] {
  const at = args.findIndex((arg) => typeof arg === "string");
  return at < 0 ? [args, undefined] : [args.slice(0, at), args[at]];
}

function toPattern(value: unknown, encoding: unknown): Uint8Array {
  if (typeof value === "string") return encode(value, requireEncoding(encoding));
  return typeof value === "number" ? Uint8Array.of(value) : plainView(value, "value");
}

function search(buffer: Uint8Array, value: unknown, args: unknown[], step: 1 | -1): number {
  const [[offset], encoding] = splitEncoding(args);
  const pattern = toPattern(value, encoding);
  let from = Math.trunc(Number(offset));
  if (Number.isNaN(from)) from = step > 0 ? 0 : buffer.length;
  if (from < 0) from += buffer.length;
  if (pattern.length === 0) return Math.min(Math.max(from, 0), buffer.length);
  const last = buffer.length - pattern.length;
  for (let at = step > 0 ? Math.max(from, 0) : Math.min(from, last); at >= 0 && at <= last; at += step) {
    if (buffer[at] === pattern[0] && pattern.every((byte, index) => buffer[at + index] === byte)) return at;
  }
  return -1;
}

export function fill(buffer: Uint8Array, value: unknown, args: unknown[]): Uint8Array {
  const [[start = 0, end = buffer.length], encoding] = splitEncoding(args);
  const range = plainView(buffer).subarray(
    requireInteger(start, "offset", 0, LARGEST),
    requireInteger(end, "end", 0, buffer.length),
  );
  if (value === "" || (typeof value !== "string" && !(value instanceof Uint8Array))) {
    range.fill(Number(value));
    return buffer;
  }
  const pattern = toPattern(value, encoding);
  if (pattern.length === 0)
    throw withCode(new TypeError("The argument 'value' is invalid"), "ERR_INVALID_ARG_VALUE");
  range.set(pattern.subarray(0, range.length));
  for (let filled = pattern.length; filled < range.length; filled *= 2) range.copyWithin(filled, 0, filled);
  return buffer;
}

function swapper(size: number) {
  return function (this: Uint8Array): Uint8Array {
    if (this.length % size !== 0)
      throw withCode(
        new RangeError(`Buffer size must be a multiple of ${size * 8}-bits`),
        "ERR_INVALID_BUFFER_SIZE",
      );
    const bytes = plainView(this);
    for (let start = 0; start < bytes.length; start += size) bytes.subarray(start, start + size).reverse();
    return this;
  };
}

function toString(this: Uint8Array, encoding?: unknown, start = 0, end = Infinity): string {
  return decode(plainView(this).subarray(Math.max(start, 0), Math.max(end, 0)), requireEncoding(encoding));
}

export const methods = {
  toString,
  toLocaleString: toString,
  swap16: swapper(2),
  swap32: swapper(4),
  swap64: swapper(8),

  toJSON(this: Uint8Array) {
    return { type: "Buffer", data: Array.from(this) };
  },

  /** Unlike a typed array's, it shares the memory. */
  slice(this: Uint8Array, start?: number, end?: number): Uint8Array {
    return this.subarray(start, end);
  },

  equals(this: Uint8Array, other: unknown): boolean {
    return compareBytes(this, plainView(other, "otherBuffer")) === 0;
  },

  compare(
    this: Uint8Array,
    target: unknown,
    targetStart?: number,
    targetEnd?: number,
    start?: number,
    end?: number,
  ): number {
    return compareBytes(
      this.subarray(start, end),
      plainView(target, "target").subarray(targetStart, targetEnd),
    );
  },

  copy(this: Uint8Array, target: unknown, targetStart = 0, start = 0, end = this.length): number {
    const room = plainView(target, "target").subarray(requireInteger(targetStart, "targetStart", 0, LARGEST));
    const source = this.subarray(
      requireInteger(start, "sourceStart", 0, this.length),
      requireInteger(end, "sourceEnd", 0, LARGEST),
    );
    room.set(source.subarray(0, room.length));
    return Math.min(source.length, room.length);
  },

  write(this: Uint8Array, text: unknown, ...args: unknown[]): number {
    if (typeof text !== "string") throw invalidType("string", "of type string");
    const [[offset = 0, length = this.length], name] = splitEncoding(args);
    const start = requireInteger(offset, "offset", 0, this.length);
    const room = Math.min(requireInteger(length, "length", 0, this.length), this.length - start);
    const encoding = requireEncoding(name);
    const bytes = encode(text, encoding);
    const fitting =
      encoding === "utf8"
        ? truncateUtf8(bytes, room)
        : bytes.subarray(0, encoding === "utf16le" ? room & ~1 : room);
    this.set(fitting, start);
    return fitting.length;
  },

  fill(this: Uint8Array, value: unknown, ...args: unknown[]): Uint8Array {
    return fill(this, value, args);
  },

  indexOf(this: Uint8Array, value: unknown, ...args: unknown[]): number {
    return search(this, value, args, 1);
  },

  lastIndexOf(this: Uint8Array, value: unknown, ...args: unknown[]): number {
    return search(this, value, args, -1);
  },

  includes(this: Uint8Array, value: unknown, ...args: unknown[]): boolean {
    return search(this, value, args, 1) >= 0;
  },

  [INSPECT](this: Uint8Array): string {
    return `<Buffer ${showBytes(this, 50)}>`;
  },
};
