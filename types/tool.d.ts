// The globals of a tool. Use it with `"lib": ["es2023"]` and `"types": []`: it stands in for the DOM's
// and Node's declarations, and lists only what the sandbox supports.

/** The type of a tool's `execute`. `config` holds its secrets. The result must be writable as JSON. */
type Execute<Params = Record<string, ParsedJson>, Config = Record<string, ParsedJson>> = (
  params: Params,
  config: Config,
) => unknown;

type ParsedJson = ReturnType<JSON["parse"]>;
type BufferSource = ArrayBuffer | ArrayBufferView;

declare const console: Record<
  "log" | "info" | "warn" | "error" | "debug" | "trace" | "group" | "groupCollapsed",
  (...values: unknown[]) => void
> &
  Record<"count" | "countReset" | "time" | "timeLog" | "timeEnd", (label?: string) => void> & {
    groupEnd(): void;
    assert(condition: unknown, ...values: unknown[]): void;
    dir(value: unknown, options?: { depth?: number | null }): void;
    table(rows: unknown, columns?: string[]): void;
  };

interface Timeout {
  ref(): this;
  unref(): this;
  hasRef(): boolean;
  refresh(): this;
}
declare function setTimeout(callback: (value: undefined) => void, ms?: number): Timeout;
declare function setTimeout<Args extends unknown[]>(
  callback: (...args: Args) => void,
  ms?: number,
  ...args: Args
): Timeout;
declare function setInterval<Args extends unknown[]>(
  callback: (...args: Args) => void,
  ms?: number,
  ...args: Args
): Timeout;
declare function setImmediate<Args extends unknown[]>(
  callback: (...args: Args) => void,
  ...args: Args
): Timeout;
declare function clearTimeout(timer: Timeout | number | undefined): void;
declare const clearInterval: typeof clearTimeout;
declare const clearImmediate: typeof clearTimeout;
declare function queueMicrotask(callback: () => void): void;
declare const performance: { now(): number };

declare function structuredClone<T>(value: T, options?: { transfer?: ArrayBuffer[] }): T;
declare function atob(base64: string): string;
declare function btoa(latin1: string): string;

declare class DOMException extends Error {
  constructor(message?: string, name?: string);
  readonly code: number;
}

declare class Event {
  constructor(type: string, init?: { cancelable?: boolean });
  readonly type: string;
  readonly target: EventTarget | null;
  readonly defaultPrevented: boolean;
  preventDefault(): void;
  stopImmediatePropagation(): void;
}
declare class CustomEvent<Detail = unknown> extends Event {
  constructor(type: string, init?: { cancelable?: boolean; detail?: Detail });
  readonly detail: Detail;
}
declare class EventTarget {
  addEventListener(
    type: string,
    listener: (event: Event) => void,
    options?: { once?: boolean; signal?: AbortSignal },
  ): void;
  removeEventListener(type: string, listener: (event: Event) => void): void;
  dispatchEvent(event: Event): boolean;
}
declare class AbortSignal extends EventTarget {
  private constructor();
  static abort(reason?: unknown): AbortSignal;
  static timeout(ms: number): AbortSignal;
  static any(signals: AbortSignal[]): AbortSignal;
  readonly aborted: boolean;
  readonly reason: unknown;
  onabort: ((event: Event) => void) | null;
  throwIfAborted(): void;
}
declare class AbortController {
  readonly signal: AbortSignal;
  abort(reason?: unknown): void;
}

interface NamedValues<Value> extends Iterable<[string, Value]> {
  append(name: string, value: string): void;
  set(name: string, value: string): void;
  delete(name: string): void;
  get(name: string): Value | null;
  has(name: string): boolean;
  entries(): IterableIterator<[string, Value]>;
  keys(): IterableIterator<string>;
  values(): IterableIterator<Value>;
  forEach(callback: (value: Value, name: string) => void): void;
}
type NamedValuesInit = Record<string, string> | Iterable<readonly string[]>;

interface URLSearchParams extends NamedValues<string> {
  readonly size: number;
  getAll(name: string): string[];
  sort(): void;
}
declare const URLSearchParams: new (init?: string | NamedValuesInit) => URLSearchParams;

declare class URL {
  constructor(input: string | URL, base?: string | URL);
  static canParse(input: string, base?: string | URL): boolean;
  static parse(input: string, base?: string | URL): URL | null;
  href: string;
  readonly origin: string;
  protocol: string;
  username: string;
  password: string;
  host: string;
  hostname: string;
  port: string;
  pathname: string;
  search: string;
  readonly searchParams: URLSearchParams;
  hash: string;
  toJSON(): string;
}

declare class TextEncoder {
  encode(text?: string): Uint8Array;
  encodeInto(text: string, target: Uint8Array): { read: number; written: number };
}
declare class TextDecoder {
  constructor(label?: string, options?: { fatal?: boolean; ignoreBOM?: boolean });
  readonly encoding: string;
  decode(input?: BufferSource, options?: { stream?: boolean }): string;
}

declare class Blob {
  constructor(parts?: (string | BufferSource | Blob)[], options?: { type?: string });
  readonly size: number;
  readonly type: string;
  slice(start?: number, end?: number, type?: string): Blob;
  text(): Promise<string>;
  bytes(): Promise<Uint8Array>;
  arrayBuffer(): Promise<ArrayBuffer>;
}
declare class File extends Blob {
  constructor(
    parts: (string | BufferSource | Blob)[],
    name: string,
    options?: { type?: string; lastModified?: number },
  );
  readonly name: string;
  readonly lastModified: number;
}
interface FormData extends NamedValues<string | File> {
  append(name: string, value: string | Blob, filename?: string): void;
  set(name: string, value: string | Blob, filename?: string): void;
  getAll(name: string): (string | File)[];
}
declare const FormData: new () => FormData;

interface Headers extends NamedValues<string> {
  getSetCookie(): string[];
}
declare const Headers: new (init?: NamedValuesInit) => Headers;

type BodyInit = string | BufferSource | Blob | FormData | URLSearchParams | null;
interface Body extends Pick<Blob, "text" | "bytes" | "arrayBuffer"> {
  readonly headers: Headers;
  readonly url: string;
  /** Streams are not supported: read the body whole. */
  readonly body: { cancel(): Promise<void> } | null;
  readonly bodyUsed: boolean;
  json(): Promise<ParsedJson>;
  blob(): Promise<Blob>;
  formData(): Promise<FormData>;
  clone(): this;
}

interface RequestInit {
  method?: string;
  headers?: NamedValuesInit;
  body?: BodyInit;
  redirect?: "follow" | "manual" | "error";
  signal?: AbortSignal | null;
}
interface Request extends Body {
  readonly method: string;
  readonly redirect: "follow" | "manual" | "error";
  readonly signal: AbortSignal;
}
declare const Request: new (input: string | URL | Request, init?: RequestInit) => Request;

interface ResponseInit {
  status?: number;
  statusText?: string;
  headers?: NamedValuesInit;
}
interface Response extends Body {
  readonly ok: boolean;
  readonly status: number;
  readonly statusText: string;
  readonly redirected: boolean;
}
declare const Response: {
  new (body?: BodyInit, init?: ResponseInit): Response;
  json(data: unknown, init?: ResponseInit): Response;
  redirect(url: string | URL, status?: number): Response;
  error(): Response;
};

/** Answered by a mock if there are any, and otherwise limited to public addresses. */
declare function fetch(input: string | URL | Request, init?: RequestInit): Promise<Response>;

type BufferEncoding =
  "utf8" | "utf-8" | "hex" | "base64" | "base64url" | "latin1" | "binary" | "ascii" | "utf16le" | "ucs2";
type BufferNumber =
  `${"Int" | "UInt"}8` | `${`${"Int" | "UInt"}${16 | 32}` | "Float" | "Double"}${"BE" | "LE"}`;
type BufferBigInt = `Big${"Int" | "UInt"}64${"BE" | "LE"}`;
interface Buffer
  extends
    Uint8Array<ArrayBuffer>,
    Record<`read${BufferNumber}`, (offset?: number) => number>,
    Record<`read${BufferBigInt}`, (offset?: number) => bigint>,
    Record<`write${BufferNumber}`, (value: number, offset?: number) => number>,
    Record<`write${BufferBigInt}`, (value: bigint, offset?: number) => number> {
  toString(encoding?: BufferEncoding, start?: number, end?: number): string;
  toJSON(): { type: "Buffer"; data: number[] };
  slice(start?: number, end?: number): Buffer;
  subarray(start?: number, end?: number): Buffer;
  equals(other: Uint8Array): boolean;
  compare(other: Uint8Array): number;
  copy(target: Uint8Array, targetStart?: number, start?: number, end?: number): number;
  write(text: string, offset?: number, encoding?: BufferEncoding): number;
  fill(value: string | number | Uint8Array, start?: number, end?: number): this;
  indexOf(value: string | number | Uint8Array, offset?: number): number;
  lastIndexOf(value: string | number | Uint8Array, offset?: number): number;
  includes(value: string | number | Uint8Array, offset?: number): boolean;
}
declare const Buffer: {
  from(text: string, encoding?: BufferEncoding): Buffer;
  from(bytes: ArrayBuffer | ArrayLike<number>, offset?: number, length?: number): Buffer;
  alloc(size: number, fill?: string | number | Uint8Array, encoding?: BufferEncoding): Buffer;
  allocUnsafe(size: number): Buffer;
  concat(list: Uint8Array[], totalLength?: number): Buffer;
  byteLength(value: string | BufferSource, encoding?: BufferEncoding): number;
  compare(left: Uint8Array, right: Uint8Array): number;
  isBuffer(value: unknown): value is Buffer;
  isEncoding(name: string): name is BufferEncoding;
};

type Named<Name> = Name | { name: Name };
type HashName = Named<"SHA-1" | "SHA-256" | "SHA-384" | "SHA-512">;
interface HmacParams {
  name: "HMAC";
  hash: HashName;
  length?: number;
}
interface CryptoKey {
  readonly type: "secret";
  readonly extractable: boolean;
  readonly algorithm: HmacParams;
  readonly usages: ("sign" | "verify")[];
}
declare const crypto: {
  randomUUID(): string;
  getRandomValues<View extends ArrayBufferView>(array: View): View;
  readonly subtle: {
    digest(hash: HashName, data: BufferSource): Promise<ArrayBuffer>;
    importKey(
      format: "raw",
      key: BufferSource,
      algorithm: HmacParams,
      extractable: boolean,
      usages: CryptoKey["usages"],
    ): Promise<CryptoKey>;
    generateKey(algorithm: HmacParams, extractable: boolean, usages: CryptoKey["usages"]): Promise<CryptoKey>;
    exportKey(format: "raw", key: CryptoKey): Promise<ArrayBuffer>;
    sign(algorithm: Named<"HMAC">, key: CryptoKey, data: BufferSource): Promise<ArrayBuffer>;
    verify(
      algorithm: Named<"HMAC">,
      key: CryptoKey,
      signature: BufferSource,
      data: BufferSource,
    ): Promise<boolean>;
  };
};
