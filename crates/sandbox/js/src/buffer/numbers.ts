// `readUInt16LE`, `writeDoubleBE` and their many siblings.
import { invalidType, outOfRange, plainView, requireInteger } from "./checks";

type Method = (this: Uint8Array, ...args: unknown[]) => unknown;

interface NumberFormat {
  /** Nothing where the caller gives the size. */
  size?: number;
  /** Both take the bytes with the most significant first. */
  read(bytes: Uint8Array): number | bigint;
  write(bytes: Uint8Array, value: unknown): void;
}

function integerFormat(signed: boolean, size?: number): NumberFormat {
  const isBig = size === 8;
  return {
    size,
    read(bytes) {
      const unsigned = BigInt(`0x${bytes.toHex()}`);
      const value = signed ? BigInt.asIntN(bytes.length * 8, unsigned) : unsigned;
      return isBig ? value : Number(value);
    },
    write(bytes, given) {
      if (isBig && typeof given !== "bigint") throw invalidType("value", "of type bigint");
      const value = isBig ? (given as bigint) : Number(given) || 0;
      const bits = bytes.length * 8;
      const min = signed ? -(1n << BigInt(bits - 1)) : 0n;
      const max = min + (1n << BigInt(bits)) - 1n;
      if (value < min || value > max) throw outOfRange("value", value, min, max);
      const unsigned = BigInt.asUintN(bits, typeof value === "bigint" ? value : BigInt(Math.trunc(value)));
      bytes.setFromHex(unsigned.toString(16).padStart(bytes.length * 2, "0"));
    },
  };
}

function floatFormat(bits: 32 | 64): NumberFormat {
  return {
    size: bits / 8,
    read: (bytes) => new DataView(bytes.buffer)[`getFloat${bits}`](0),
    write(bytes, value) {
      new DataView(bytes.buffer)[`setFloat${bits}`](0, Number(value));
    },
  };
}

function locate(
  buffer: Uint8Array,
  format: NumberFormat,
  offset: unknown = 0,
  givenSize: unknown,
): [start: number, end: number] {
  const size = format.size ?? requireInteger(givenSize, "byteLength", 1, 6);
  const start = requireInteger(offset, "offset", 0, buffer.length - size);
  return [start, start + size];
}

export function numberMethods(): Record<string, Method> {
  const formats: Record<string, NumberFormat> = { Float: floatFormat(32), Double: floatFormat(64) };
  for (const kind of ["Int", "UInt", "Uint"]) {
    formats[kind] = integerFormat(kind === "Int");
    formats[`Big${kind}64`] = integerFormat(kind === "Int", 8);
    for (const size of [1, 2, 4]) formats[`${kind}${size * 8}`] = integerFormat(kind === "Int", size);
  }

  const methods: Record<string, Method> = {};
  for (const [name, format] of Object.entries(formats)) {
    for (const order of format.size === 1 ? [""] : ["BE", "LE"]) {
      const reorder = (bytes: Uint8Array) => (order === "LE" ? bytes.reverse() : bytes);
      methods[`read${name}${order}`] = function (offset, size) {
        return format.read(reorder(plainView(this).slice(...locate(this, format, offset, size))));
      };
      methods[`write${name}${order}`] = function (value, offset, size) {
        const [start, end] = locate(this, format, offset, size);
        const bytes = new Uint8Array(end - start);
        format.write(bytes, value);
        this.set(reorder(bytes), start);
        return end;
      };
    }
  }
  return methods;
}
