// What `Request` and `Response` share. A body is always whole bytes, never a stream.
import { load } from "../link";
import { decodeUtf8, encodeUtf8, withoutByteOrderMark } from "../web/utf8";
import { isObject, notSupported, toDomString, viewBytes } from "../web/webidl";
import type { Headers } from "./headers";

const FORM_TYPE = "application/x-www-form-urlencoded";

function extract(body: unknown): [bytes: Uint8Array, type: string] {
  const bytes = viewBytes(body);
  if (bytes) return [bytes.slice(), ""];
  if (isObject(body)) {
    if (Symbol.asyncIterator in body)
      throw notSupported("A stream as a body", "pass a string, bytes or a Blob");
    if (body instanceof load("url").URLSearchParams)
      return [encodeUtf8(body.toString()), `${FORM_TYPE};charset=UTF-8`];
    const { Blob, FormData, bytesOfBlob, encodeMultipart } = load("blob");
    const blob = body instanceof FormData ? encodeMultipart(body) : body;
    if (blob instanceof Blob) return [bytesOfBlob(blob), blob.type];
  }
  return [encodeUtf8(toDomString(body)), "text/plain;charset=UTF-8"];
}

/** Also sets `Content-Type`, if the body implies one and there is none. */
export function toBodyBytes(body: unknown, headers: Headers): Uint8Array | undefined {
  if (body === undefined || body === null) return undefined;
  const [bytes, type] = extract(body);
  if (type && !headers.has("content-type")) headers.set("content-type", type);
  return bytes;
}

function refuseStream(): never {
  throw notSupported("Reading a body as a stream", "use text(), json(), bytes() or arrayBuffer()");
}

/** Stands where the stream would, so that `if (response.body)` and `body.cancel()` work. */
class BodyStream {
  readonly #discard: () => void;

  static {
    for (const name of ["getReader", "pipeThrough", "pipeTo", "tee", "values", Symbol.asyncIterator]) {
      Object.defineProperty(this.prototype, name, { value: refuseStream });
    }
  }

  constructor(discard: () => void) {
    this.#discard = discard;
  }

  async cancel(): Promise<void> {
    this.#discard();
  }
}

export let setBody: (holder: Body, bytes: Uint8Array | undefined) => void;
/** The bytes, which must not be changed. `take` marks them as used and `peek` does not. */
export let takeBody: (holder: Body) => Uint8Array | undefined;
export let peekBody: (holder: Body) => Uint8Array | undefined;

export abstract class Body {
  #bytes: Uint8Array | undefined;
  #stream: BodyStream | null = null;
  #used = false;

  static {
    setBody = (holder, bytes) => {
      holder.#bytes = bytes;
      holder.#stream = bytes ? new BodyStream(() => (holder.#used = true)) : null;
    };
    peekBody = (holder) => {
      if (holder.#used) throw new TypeError("Body is unusable: Body has already been read");
      return holder.#bytes;
    };
    takeBody = (holder) => {
      const bytes = peekBody(holder);
      holder.#used = bytes !== undefined;
      holder.#bytes = undefined;
      return bytes;
    };
  }

  abstract get headers(): Headers;

  get body() {
    return this.#stream;
  }
  get bodyUsed() {
    return this.#used;
  }

  async bytes(): Promise<Uint8Array> {
    return this.#take().slice();
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return this.#take().slice().buffer;
  }

  async text(): Promise<string> {
    return this.#takeText();
  }

  async json(): Promise<unknown> {
    return JSON.parse(this.#takeText()) as unknown;
  }

  async blob(): Promise<object> {
    const { Blob } = load("blob");
    return new Blob([this.#take()], { type: this.#contentType().replace(/\s*;\s*/g, ";") });
  }

  async formData(): Promise<object> {
    const { FormData, decodeMultipart } = load("blob");
    const { URLSearchParams } = load("url");
    const type = this.#contentType().toLowerCase();
    if (type.startsWith("multipart/form-data")) return decodeMultipart(this.#take(), this.#contentType());
    if (!type.startsWith(FORM_TYPE))
      throw new TypeError(`Content-Type was not one of "multipart/form-data" or "${FORM_TYPE}".`);
    const form = new FormData();
    for (const [name, value] of new URLSearchParams(this.#takeText())) form.append(name, value);
    return form;
  }

  #contentType(): string {
    return this.headers.get("content-type") ?? "";
  }

  #take(): Uint8Array {
    return takeBody(this) ?? new Uint8Array();
  }

  #takeText(): string {
    return withoutByteOrderMark(decodeUtf8(this.#take()));
  }
}
