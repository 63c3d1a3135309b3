// Taken before guest code runs, so that replacing a built-in cannot stop a result from being reported.

export const { parse, stringify } = JSON;
export const { apply, defineProperty, setPrototypeOf } = Reflect;
export const toText = String;
export const GuestError = Error;
export const GuestTypeError = TypeError;

const { indexOf: stringIndexOf, slice: stringSlice } = String.prototype;

export function indexOf(text: string, part: string, from: number): number {
  return apply(stringIndexOf, text, [part, from]);
}

export function slice(text: string, start: number, end?: number): string {
  return apply(stringSlice, text, [start, end]);
}

/** Cuts off whatever guest code has put on `Object.prototype`, such as `toJSON`. */
export function bare<T extends object>(value: T): T {
  setPrototypeOf(value, null);
  return value;
}

/** Defines a property the way built-ins are: writable, configurable and not enumerable. */
export function define(target: object, name: string, value: unknown): void {
  defineProperty(target, name, bare({ value, writable: true, configurable: true }));
}
