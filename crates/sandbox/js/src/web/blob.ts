import { decodeUtf8, encodeUtf8, withoutByteOrderMark } from "./utf8";
import {
  concatBytes,
  isObject,
  nameClass,
  notSupported,
  requireArguments,
  toDomString,
  toUsvString,
  viewBytes,
  withCode,
} from "./webidl";

interface BlobOptions {
  type?: unknown;
  lastModified?: unknown;
}

/** The blob's own bytes, which must not be changed or given to guest code. */
export let bytesOfBlob: (blob: Blob) => Uint8Array;

export class Blob {
  readonly #bytes: Uint8Array;
  readonly #type: string;

  static {
    bytesOfBlob = (blob) => blob.#bytes;
  }

  constructor(parts: unknown = [], options?: BlobOptions | null) {
    if (!isObject(parts) || !(Symbol.iterator in parts)) {
      throw withCode(new TypeError('The "sources" argument must be a sequence'), "ERR_INVALID_ARG_TYPE");
    }
    this.#bytes = concatBytes(
      Array.from(parts as Iterable<unknown>, (part) =>
        part instanceof Blob ? part.#bytes : (viewBytes(part) ?? encodeUtf8(toDomString(part))),
      ),
    );
    const type = options?.type === undefined ? "" : toDomString(options.type);
    this.#type = /^[ -~]*$/.test(type) ? type.toLowerCase() : "";
  }

  get size() {
    return this.#bytes.length;
  }
  get type() {
    return this.#type;
  }

  slice(start?: number, end?: number, type?: unknown): Blob {
    return new Blob([this.#bytes.subarray(start, end)], { type });
  }

  text(): Promise<string> {
    return Promise.resolve(withoutByteOrderMark(decodeUtf8(this.#bytes)));
  }

  bytes(): Promise<Uint8Array> {
    return Promise.resolve(this.#bytes.slice());
  }

  arrayBuffer(): Promise<ArrayBuffer> {
    return Promise.resolve(this.#bytes.slice().buffer);
  }

  stream(): never {
    throw notSupported("Blob.stream()", "use text(), bytes() or arrayBuffer()");
  }
}

export class File extends Blob {
  readonly #name: string;
  readonly #lastModified: number;

  constructor(...args: [parts: unknown, name: unknown, options?: BlobOptions | null]) {
    requireArguments(args, 2);
    const [parts, name, options] = args;
    super(parts, options);
    this.#name = toUsvString(name);
    this.#lastModified = options?.lastModified === undefined ? Date.now() : Number(options.lastModified) || 0;
  }

  get name() {
    return this.#name;
  }
  get lastModified() {
    return this.#lastModified;
  }
}

nameClass(Blob, "Blob", ["size", "type"]);
nameClass(File, "File", ["size", "type", "name", "lastModified"]);
