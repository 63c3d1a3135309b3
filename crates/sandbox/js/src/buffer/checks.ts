import { withCode } from "../web/webidl";

export function invalidType(name: string, expected: string): TypeError {
  return withCode(new TypeError(`The "${name}" argument must be ${expected}`), "ERR_INVALID_ARG_TYPE");
}

export function outOfRange(
  name: string,
  value: number | bigint,
  min: number | bigint,
  max: number | bigint,
): RangeError {
  const message = `The value of "${name}" is out of range. It must be >= ${min} and <= ${max}. Received ${value}`;
  return withCode(new RangeError(message), "ERR_OUT_OF_RANGE");
}

export function requireInteger(value: unknown, name: string, min: number, max: number): number {
  if (typeof value !== "number") throw invalidType(name, "of type number");
  if (!Number.isInteger(value) || value < min || value > max) throw outOfRange(name, value, min, max);
  return value;
}

/** A plain view of the same memory, whose methods are not `Buffer`'s. */
export function plainView(value: unknown, name = "buffer"): Uint8Array {
  if (!(value instanceof Uint8Array)) throw invalidType(name, "an instance of Buffer or Uint8Array");
  return new Uint8Array(value.buffer, value.byteOffset, value.length);
}
