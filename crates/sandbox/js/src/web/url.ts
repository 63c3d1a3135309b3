// `URL`. The host does the parsing.
import type { Host, UrlParts } from "../host";
import { host } from "../link";
import { URLSearchParams, attachToUrl } from "./search-params";
import { nameClass, requireArguments, toUsvString, withCode } from "./webidl";

const SETTABLE_PARTS = [
  "protocol",
  "username",
  "password",
  "host",
  "hostname",
  "port",
  "pathname",
  "search",
  "hash",
] as const;

function tryParse(args: unknown[]): string | undefined {
  requireArguments(args, 1);
  return host.parseUrl(toUsvString(args[0]), args[1] === undefined ? undefined : toUsvString(args[1]));
}

function parseParts(args: unknown[]): UrlParts {
  const parts = tryParse(args);
  if (parts !== undefined) return JSON.parse(parts) as UrlParts;
  throw Object.assign(withCode(new TypeError("Invalid URL"), "ERR_INVALID_URL"), {
    input: toUsvString(args[0]),
  });
}

export class URL {
  #parts: UrlParts;
  #searchParams: URLSearchParams | undefined;
  /** The query is written back only when it is read, so that appending in a loop stays linear. */
  #hasStaleQuery = false;

  declare username: string;
  declare password: string;
  declare protocol: string;
  declare hash: string;

  static {
    for (const part of SETTABLE_PARTS) {
      Object.defineProperty(this.prototype, part, {
        configurable: true,
        enumerable: true,
        get(this: URL) {
          return this.#currentParts()[part];
        },
        set(this: URL, value: unknown) {
          this.#setPart(this.#currentParts().href, part, toUsvString(value));
          if (part === "search") this.#refreshSearchParams();
        },
      });
    }
  }

  constructor(...args: [input: unknown, base?: unknown]) {
    this.#parts = parseParts(args);
  }

  static canParse(...args: unknown[]): boolean {
    return tryParse(args) !== undefined;
  }

  static parse(...args: [input: unknown, base?: unknown]): URL | null {
    return tryParse(args) === undefined ? null : new URL(...args);
  }

  get href(): string {
    return this.#currentParts().href;
  }

  set href(value: unknown) {
    this.#parts = parseParts([value]);
    this.#refreshSearchParams();
  }

  get origin() {
    return this.#parts.origin;
  }

  get searchParams(): URLSearchParams {
    if (!this.#searchParams) {
      this.#searchParams = new URLSearchParams();
      this.#refreshSearchParams();
    }
    return this.#searchParams;
  }

  toString(): string {
    return this.href;
  }

  toJSON(): string {
    return this.href;
  }

  #setPart(href: string, part: Parameters<Host["setUrlPart"]>[1], value: string): void {
    this.#parts = JSON.parse(host.setUrlPart(href, part, value)) as UrlParts;
  }

  #currentParts(): UrlParts {
    if (this.#hasStaleQuery) this.#setPart(this.#parts.href, "search", String(this.#searchParams));
    this.#hasStaleQuery = false;
    return this.#parts;
  }

  #refreshSearchParams(): void {
    this.#hasStaleQuery = false;
    if (this.#searchParams)
      attachToUrl(this.#searchParams, this.#parts.search, () => (this.#hasStaleQuery = true));
  }
}

nameClass(URL, "URL", ["href", "origin", ...SETTABLE_PARTS.slice(0, -1), "searchParams", "hash"]);
