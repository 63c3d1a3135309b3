import { type Pair, PairIterable, byName, iteratePairs, valuesNamed, withPairSet } from "./pair-list";
import { percentDecode } from "./percent";
import { decodeUtf8 } from "./utf8";
import { INSPECT, type Inspect, isObject, nameClass, requireArguments, toPairs, toUsvString } from "./webidl";

function decodeComponent(text: string): string {
  const spaced = text.replaceAll("+", " ");
  return spaced.includes("%") ? decodeUtf8(percentDecode(spaced)) : spaced;
}

function encodeComponent(text: string): string {
  return encodeURIComponent(text).replace(/[!'()~]|%20/g, (found) =>
    found === "%20" ? "+" : `%${found.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

function parseQuery(query: string): Pair<string>[] {
  const fields = query.replace(/^\?/, "").split("&");
  return fields.filter(Boolean).map((field) => {
    const [name = "", ...value] = field.split("=");
    return [decodeComponent(name), decodeComponent(value.join("="))];
  });
}

function matcher([name, value]: unknown[]): (pair: Pair<string>) => boolean {
  const wantedName = toUsvString(name);
  const wantedValue = value === undefined ? undefined : toUsvString(value);
  return (pair) => pair[0] === wantedName && (wantedValue === undefined || pair[1] === wantedValue);
}

/** Makes the parameters a live view of a URL's query. */
export let attachToUrl: (params: URLSearchParams, query: string, onChange: () => void) => void;

export class URLSearchParams extends PairIterable<string> {
  #pairs: Pair<string>[];
  #onChange: (() => void) | undefined;

  static {
    attachToUrl = (params, query, onChange) => {
      params.#pairs = parseQuery(query);
      params.#onChange = onChange;
    };
  }

  constructor(init: unknown = "") {
    super();
    this.#pairs = isObject(init)
      ? toPairs(init).map(([name, value]) => [toUsvString(name), toUsvString(value)])
      : parseQuery(toUsvString(init));
  }

  get size() {
    return this.#pairs.length;
  }

  append(...args: unknown[]): void {
    requireArguments(args, 2);
    this.#pairs.push([toUsvString(args[0]), toUsvString(args[1])]);
    this.#onChange?.();
  }

  set(...args: unknown[]): void {
    requireArguments(args, 2);
    this.#pairs = withPairSet(this.#pairs, toUsvString(args[0]), toUsvString(args[1]));
    this.#onChange?.();
  }

  delete(...args: unknown[]): void {
    requireArguments(args, 1);
    const matches = matcher(args);
    this.#pairs = this.#pairs.filter((pair) => !matches(pair));
    this.#onChange?.();
  }

  sort(): void {
    this.#pairs.sort(byName);
    this.#onChange?.();
  }

  get(...args: unknown[]): string | null {
    return this.getAll(...args)[0] ?? null;
  }

  getAll(...args: unknown[]): string[] {
    requireArguments(args, 1);
    return valuesNamed(this.#pairs, toUsvString(args[0]));
  }

  has(...args: unknown[]): boolean {
    requireArguments(args, 1);
    return this.#pairs.some(matcher(args));
  }

  entries(): Generator<Pair<string>> {
    return iteratePairs(() => this.#pairs);
  }

  override toString(): string {
    return this.#pairs.map((pair) => pair.map(encodeComponent).join("=")).join("&");
  }

  [INSPECT](depth: number, _options: object, inspect: Inspect): string {
    if (depth < 0) return "[Object]";
    const entries = this.#pairs.map(([name, value]) => `${inspect(name)} => ${inspect(value)}`);
    if (entries.length === 0) return "URLSearchParams {}";
    const line = entries.join(", ");
    return line.length > 80
      ? `URLSearchParams {\n  ${entries.join(",\n  ")} }`
      : `URLSearchParams { ${line} }`;
  }
}

nameClass(URLSearchParams, "URLSearchParams");
