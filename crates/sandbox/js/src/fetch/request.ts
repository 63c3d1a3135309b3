import { load } from "../link";
import type { AbortSignal } from "../web/abort";
import { nameClass, notSupported, toDomString } from "../web/webidl";
import { parseAbsoluteUrl } from "./absolute-url";
import { Body, peekBody, setBody, takeBody, toBodyBytes } from "./body";
import { Headers, isToken } from "./headers";

export type RequestInit = Record<string, unknown> | null;

const REDIRECT_MODES = ["follow", "manual", "error"] as const;
/** Options that matter in a browser. As in Node, they can be read back. */
const BROWSER_DEFAULTS = {
  cache: "default",
  credentials: "same-origin",
  integrity: "",
  keepalive: false,
  mode: "cors",
  referrer: "about:client",
  referrerPolicy: "",
};

function toMethod(given: unknown): string {
  const method = toDomString(given);
  if (!isToken(method)) throw new TypeError(`'${method}' is not a valid HTTP method.`);
  if (/^(CONNECT|TRACE|TRACK)$/i.test(method)) throw new TypeError(`'${method}' HTTP method is unsupported.`);
  return /^(DELETE|GET|HEAD|OPTIONS|POST|PUT)$/i.test(method) ? method.toUpperCase() : method;
}

function toUrl(input: unknown): string {
  const { href, username, password } = parseAbsoluteUrl(input);
  if (username || password)
    throw new TypeError("Request cannot be constructed from a URL that includes credentials");
  return href;
}

function toRedirectMode(given: unknown) {
  const mode = REDIRECT_MODES.find((known) => known === given);
  if (!mode) throw new TypeError(`"redirect" must be one of ${REDIRECT_MODES.join(", ")}`);
  return mode;
}

function toSignal(given: unknown): AbortSignal | undefined {
  if (given === undefined || given === null) return undefined;
  const { AbortSignal } = load("events");
  return AbortSignal.any([given]);
}

/** Unlike `signal`, it gives nothing for a request that was made without one. */
export let givenSignalOf: (request: Request) => AbortSignal | undefined;

export class Request extends Body {
  readonly #url: string;
  readonly #method: string;
  readonly #headers: Headers;
  readonly #redirect: (typeof REDIRECT_MODES)[number];
  readonly #browserOptions: Record<string, unknown> = {};
  #signal: AbortSignal | undefined;

  static {
    givenSignalOf = (request) => request.#signal;
    for (const name of Object.keys(BROWSER_DEFAULTS)) {
      Object.defineProperty(this.prototype, name, {
        configurable: true,
        get(this: Request) {
          return this.#browserOptions[name];
        },
      });
    }
  }

  constructor(input: unknown, given?: RequestInit) {
    super();
    const init = given ?? {};
    const source = input instanceof Request ? input : undefined;
    if (init.dispatcher) throw notSupported('The "dispatcher" option');
    this.#url = source?.url ?? toUrl(input);
    this.#method = toMethod(init.method ?? source?.method ?? "GET");
    this.#headers = new Headers(init.headers === undefined ? source?.headers : init.headers);
    this.#redirect = toRedirectMode(init.redirect ?? source?.redirect ?? "follow");
    this.#signal = toSignal(init.signal === undefined ? source && source.#signal : init.signal);
    for (const [name, value] of Object.entries(source ? source.#browserOptions : BROWSER_DEFAULTS)) {
      this.#browserOptions[name] = init[name] ?? value;
    }

    const bytes = toBodyBytes(init.body, this.#headers) ?? (source && takeBody(source));
    if (bytes && (this.#method === "GET" || this.#method === "HEAD"))
      throw new TypeError("Request with GET/HEAD method cannot have body.");
    setBody(this, bytes);
  }

  get url() {
    return this.#url;
  }
  get method() {
    return this.#method;
  }
  get headers() {
    return this.#headers;
  }
  get redirect() {
    return this.#redirect;
  }

  get signal(): AbortSignal {
    return (this.#signal ??= load("events").AbortSignal.any([]));
  }

  clone(): Request {
    return new Request(this, { body: peekBody(this) });
  }
}

nameClass(Request, "Request", ["method", "url", "headers", "redirect", "signal"]);
