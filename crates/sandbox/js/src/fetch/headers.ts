import { type Pair, PairIterable, byName, iteratePairs, valuesNamed, withPairSet } from "../web/pair-list";
import {
  INSPECT,
  type Inspect,
  isObject,
  nameClass,
  requireArguments,
  toDomString,
  toPairs,
} from "../web/webidl";

export function isToken(text: string): boolean {
  return /^[\w!#$%&'*+.^`|~-]+$/.test(text);
}

function toName(given: unknown): string {
  const name = toDomString(given);
  if (!isToken(name)) throw new TypeError(`"${name}" is an invalid header name.`);
  return name.toLowerCase();
}

function toValue(given: unknown): string {
  const value = toDomString(given).replace(/^[\t\n\r ]+|[\t\n\r ]+$/g, "");
  // The value may be a secret, so the message leaves it out.
  if (/[\0\r\n\u0100-\uffff]/.test(value))
    throw new TypeError("A header value cannot contain a line break, a NUL or a character above U+00FF.");
  return value;
}

/** Headers that cannot be changed, taken as they are: a server may send what `append` would refuse. */
export let frozenHeaders: (pairs: Pair<string>[]) => Headers;
export let cloneHeaders: (headers: Headers) => Headers;

export class Headers extends PairIterable<string> {
  #pairs: Pair<string>[] = [];
  #sorted: Pair<string>[] | undefined;
  #isFrozen = false;

  static {
    frozenHeaders = (pairs) => {
      const headers = new Headers();
      headers.#pairs = pairs.map(([name, value]) => [name.toLowerCase(), value]);
      headers.#isFrozen = true;
      return headers;
    };
    cloneHeaders = (headers) => (headers.#isFrozen ? frozenHeaders(headers.#pairs) : new Headers(headers));
  }

  constructor(init: unknown = []) {
    super();
    if (!isObject(init))
      throw new TypeError("Headers are made from an object or a list of [name, value] pairs");
    this.#pairs =
      init instanceof Headers
        ? [...init.#pairs]
        : toPairs(init).map(([name, value]) => [toName(name), toValue(value)]);
  }

  append(...args: unknown[]): void {
    requireArguments(args, 2);
    this.#replace([...this.#pairs, [toName(args[0]), toValue(args[1])]]);
  }

  set(...args: unknown[]): void {
    requireArguments(args, 2);
    this.#replace(withPairSet(this.#pairs, toName(args[0]), toValue(args[1])));
  }

  delete(name: unknown): void {
    const unwanted = toName(name);
    this.#replace(this.#pairs.filter((pair) => pair[0] !== unwanted));
  }

  get(given: unknown): string | null {
    const name = toName(given);
    const values = valuesNamed(this.#pairs, name);
    return values.length > 0 ? values.join(name === "cookie" ? "; " : ", ") : null;
  }

  has(name: unknown): boolean {
    return this.get(name) !== null;
  }

  getSetCookie(): string[] {
    return valuesNamed(this.#pairs, "set-cookie");
  }

  entries(): Generator<Pair<string>> {
    return iteratePairs(() => (this.#sorted ??= this.#combined().sort(byName)));
  }

  [INSPECT](depth: number, options: object, inspect: Inspect): string {
    const fields = this.#pairs.map(([name]) => [name, this.get(name)]);
    return `Headers ${inspect(Object.fromEntries(fields), { ...options, depth })}`;
  }

  /** One pair for each name, except that cookies cannot be joined. */
  #combined(): Pair<string>[] {
    return [...new Set(this.#pairs.map(([name]) => name))].flatMap((name) => {
      const values = name === "set-cookie" ? this.getSetCookie() : [this.get(name) ?? ""];
      return values.map((value): Pair<string> => [name, value]);
    });
  }

  #replace(pairs: Pair<string>[]): void {
    if (this.#isFrozen) throw new TypeError("These headers are immutable");
    this.#pairs = pairs;
    this.#sorted = undefined;
  }
}

nameClass(Headers, "Headers");
