import { nameClass, toDomString } from "../web/webidl";
import { parseAbsoluteUrl } from "./absolute-url";
import { Body, peekBody, setBody, toBodyBytes } from "./body";
import { Headers, cloneHeaders, frozenHeaders } from "./headers";

interface ResponseInit {
  status?: unknown;
  statusText?: unknown;
  headers?: unknown;
}

interface Head {
  type: "default" | "basic" | "error";
  status: number;
  statusText: string;
  headers: Headers;
  url: string;
  redirected: boolean;
}

export const BODILESS_STATUSES = [101, 204, 205, 304];
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
const DEFAULTS = { type: "default", status: 200, statusText: "", url: "", redirected: false } as const;

/** Makes a response without the constructor's checks. */
export let createResponse: (head: Partial<Head>, bytes?: Uint8Array) => Response;

export class Response extends Body {
  #head: Head;

  static {
    createResponse = (head, bytes) => {
      const response = new Response();
      response.#head = { ...response.#head, ...head };
      setBody(response, bytes);
      return response;
    };
  }

  constructor(body?: unknown, init?: ResponseInit | null) {
    super();
    const status = Math.trunc(Number(init?.status ?? 200));
    if (!(status >= 200 && status <= 599))
      throw new RangeError('init["status"] must be in the range of 200 to 599, inclusive.');
    const statusText = toDomString(init?.statusText ?? "");
    if (/[^\t -~\x80-\xff]/.test(statusText)) throw new TypeError("Invalid statusText");
    const headers = new Headers(init?.headers);
    const bytes = toBodyBytes(body, headers);
    if (bytes && BODILESS_STATUSES.includes(status))
      throw new TypeError(`A response with status ${status} cannot have a body`);
    this.#head = { ...DEFAULTS, status, statusText, headers };
    setBody(this, bytes);
  }

  static json(data: unknown, init?: ResponseInit | null): Response {
    const text = JSON.stringify(data) as string | undefined;
    if (text === undefined) throw new TypeError("Value is not JSON serializable");
    const headers = new Headers(init?.headers);
    if (!headers.has("content-type")) headers.set("content-type", "application/json");
    return new Response(text, { status: init?.status, statusText: init?.statusText, headers });
  }

  static redirect(url: unknown, status = 302): Response {
    const { href } = parseAbsoluteUrl(url);
    if (!REDIRECT_STATUSES.includes(status)) throw new RangeError(`Invalid status code ${status}`);
    return createResponse({ status, headers: frozenHeaders([["location", href]]) });
  }

  static error(): Response {
    return createResponse({ type: "error", status: 0, headers: frozenHeaders([]) });
  }

  get type() {
    return this.#head.type;
  }
  get status() {
    return this.#head.status;
  }
  get statusText() {
    return this.#head.statusText;
  }
  get ok() {
    return this.status >= 200 && this.status <= 299;
  }
  get headers() {
    return this.#head.headers;
  }
  get url() {
    return this.#head.url;
  }
  get redirected() {
    return this.#head.redirected;
  }

  clone(): Response {
    return createResponse({ ...this.#head, headers: cloneHeaders(this.headers) }, peekBody(this));
  }
}

nameClass(Response, "Response", [
  "status",
  "statusText",
  "headers",
  "body",
  "bodyUsed",
  "ok",
  "redirected",
  "type",
  "url",
]);
