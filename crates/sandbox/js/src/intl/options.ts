// Reads option objects as ECMA-402 says, with V8's error messages.
import { reportUnsupported } from "../link";

/** The error for a request that Node would answer, and that has no exact answer here. */
export function unsupported(what: string, advice?: string): RangeError {
  const message = `${what} is not supported in the toolvouch sandbox${advice ? `. ${advice}` : ""}`;
  return reportUnsupported(new RangeError(message));
}

/** The standard's ToString, which unlike `String` throws for a symbol. */
export function toText(value: unknown): string {
  return "".concat(value as string);
}

/** The standard's ToNumber, which unlike `Number` throws for a BigInt. */
export function toNumber(value: unknown): number {
  return Math.max(value as number);
}

export function withoutUndefined<Fields extends object>(fields: Fields): Partial<Fields> {
  return Object.fromEntries(
    Object.entries(fields).filter(([, value]) => value !== undefined),
  ) as Partial<Fields>;
}

export class Options {
  readonly #owner: string;
  readonly #values: Record<string, unknown>;

  constructor(owner: string, options: unknown) {
    if (options === null) throw new TypeError(`${owner} called on null or undefined`);
    this.#owner = owner;
    this.#values = Object(options ?? Object.create(null)) as Record<string, unknown>;
    this.choice("localeMatcher", ["lookup", "best fit"]);
  }

  raw(name: string): unknown {
    return this.#values[name];
  }

  text(name: string): string | undefined {
    const value = this.raw(name);
    return value === undefined ? undefined : toText(value);
  }

  flag(name: string): boolean | undefined {
    const value = this.raw(name);
    return value === undefined ? undefined : Boolean(value);
  }

  choice<const Value extends string>(name: string, allowed: readonly Value[]): Value | undefined {
    const value = this.text(name);
    if (value === undefined || allowed.includes(value as Value)) return value as Value | undefined;
    throw new RangeError(`Value ${value} out of range for ${this.#owner} options property ${name}`);
  }

  integer(name: string, minimum: number, maximum: number): number | undefined {
    const raw = this.raw(name);
    if (raw === undefined) return undefined;
    const value = toNumber(raw);
    if (value >= minimum && value <= maximum) return Math.floor(value);
    throw new RangeError(`${name} value is out of range.`);
  }

  /** Throws if the option is set to anything but one of the `harmless` values. */
  refuse(name: string, ...harmless: string[]): void {
    const value = this.text(name);
    if (value !== undefined && !harmless.includes(value)) throw this.unsupported(name, value);
  }

  unsupported(name: string, value: string): RangeError {
    return unsupported(`The ${this.#owner} option ${name}: "${value}"`);
  }
}
