import { host } from "../link";
import { decodeUtf8, encodeUtf8, isContinuationByte, truncateUtf8, withoutByteOrderMark } from "./utf8";
import { concatBytes, nameClass, notSupported, requireBytes, toDomString, withCode } from "./webidl";

const LEGACY_MULTI_BYTE = ["big5", "euc-jp", "euc-kr", "gb18030", "gbk", "iso-2022-jp", "shift_jis"];

export class TextEncoder {
  readonly encoding = "utf-8";

  encode(text: unknown = ""): Uint8Array {
    return encodeUtf8(toDomString(text));
  }

  encodeInto(text: unknown, target: unknown): { read: number; written: number } {
    if (typeof text !== "string" || !(target instanceof Uint8Array)) {
      throw withCode(new TypeError("encodeInto takes a string and a Uint8Array"), "ERR_INVALID_ARG_TYPE");
    }
    const bytes = truncateUtf8(encodeUtf8(text), target.length);
    target.set(bytes);
    return { read: decodeUtf8(bytes).length, written: bytes.length };
  }
}

function unfinishedUtf8Length(bytes: Uint8Array): number {
  let length = 1;
  while (length < 3 && isContinuationByte(bytes.at(-length))) length++;
  const lead = bytes.at(-length) ?? 0;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  return length < (lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2) ? length : 0;
}

/** How many bytes at the end start a character that the next chunk will finish. */
function unfinishedLength(encoding: string, bytes: Uint8Array): number {
  if (encoding === "utf-8") return unfinishedUtf8Length(bytes);
  if (LEGACY_MULTI_BYTE.includes(encoding))
    throw notSupported(`Decoding ${encoding} with { stream: true }`, "decode it whole");
  if (!encoding.startsWith("utf-16")) return 0;
  const odd = bytes.length % 2;
  const highByte = bytes[bytes.length - odd - (encoding === "utf-16le" ? 1 : 2)] ?? 0;
  return odd + (highByte >= 0xd8 && highByte <= 0xdb ? 2 : 0);
}

export class TextDecoder {
  readonly encoding: string;
  readonly fatal: boolean;
  readonly ignoreBOM: boolean;
  #unfinished = new Uint8Array();
  #atStart = true;

  constructor(label: unknown = "utf-8", options?: { fatal?: unknown; ignoreBOM?: unknown } | null) {
    const encoding = host.encodingName(toDomString(label).toWellFormed());
    if (encoding === undefined || encoding === "replacement") {
      throw withCode(
        new RangeError(`The "${toDomString(label)}" encoding is not supported`),
        "ERR_ENCODING_NOT_SUPPORTED",
      );
    }
    this.encoding = encoding;
    this.fatal = Boolean(options?.fatal);
    this.ignoreBOM = Boolean(options?.ignoreBOM);
  }

  decode(input: unknown = new Uint8Array(), options?: { stream?: unknown } | null): string {
    const chunk = requireBytes(input, "input");
    const bytes = this.#unfinished.length > 0 ? concatBytes([this.#unfinished, chunk]) : chunk;
    const end = bytes.length - (options?.stream ? unfinishedLength(this.encoding, bytes) : 0);
    this.#unfinished = bytes.slice(end);
    const text = host.decodeText(this.encoding, bytes.subarray(0, end), this.fatal);
    if (text === undefined) {
      throw withCode(
        new TypeError(`The encoded data was not valid for encoding ${this.encoding}`),
        "ERR_ENCODING_INVALID_ENCODED_DATA",
      );
    }
    const dropsMark = this.#atStart && !this.ignoreBOM && this.encoding.startsWith("utf-");
    this.#atStart = !options?.stream || (this.#atStart && text === "");
    return dropsMark ? withoutByteOrderMark(text) : text;
  }
}

nameClass(TextEncoder, "TextEncoder");
nameClass(TextDecoder, "TextDecoder");
