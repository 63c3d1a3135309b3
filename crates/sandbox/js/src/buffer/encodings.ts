// The encodings of `Buffer`. Like Node's, the decoders skip or stop at bad input and never throw.
import { decodeUtf8, encodeUtf8 } from "../web/utf8";
import { withCode } from "../web/webidl";

export type Encoding = "utf8" | "hex" | "base64" | "base64url" | "latin1" | "ascii" | "utf16le";

const ENCODINGS = new Map<string, Encoding>([
  ["utf8", "utf8"],
  ["utf-8", "utf8"],
  ["hex", "hex"],
  ["base64", "base64"],
  ["base64url", "base64url"],
  ["latin1", "latin1"],
  ["binary", "latin1"],
  ["ascii", "ascii"],
  ["utf16le", "utf16le"],
  ["utf-16le", "utf16le"],
  ["ucs2", "utf16le"],
  ["ucs-2", "utf16le"],
]);

/** Well under the engine's limit on the number of arguments. */
const UNITS_PER_CALL = 8192;

export function findEncoding(name: unknown): Encoding | undefined {
  return typeof name === "string" ? ENCODINGS.get(name.toLowerCase()) : undefined;
}

export function requireEncoding(name: unknown): Encoding {
  const encoding = name ? findEncoding(name) : "utf8";
  if (encoding) return encoding;
  throw withCode(new TypeError(`Unknown encoding: ${String(name)}`), "ERR_UNKNOWN_ENCODING");
}

function fromCodeUnits(units: Uint8Array | Uint16Array): string {
  let text = "";
  for (let start = 0; start < units.length; start += UNITS_PER_CALL) {
    text += Reflect.apply(
      String.fromCharCode,
      undefined,
      units.subarray(start, start + UNITS_PER_CALL),
    ) as string;
  }
  return text;
}

function toCodeUnits<Units extends Uint8Array | Uint16Array>(text: string, units: Units): Units {
  for (let index = 0; index < text.length; index++) units[index] = text.charCodeAt(index);
  return units;
}

function fromLooseBase64(text: string): Uint8Array {
  const [unpadded = ""] = text.split("=", 1);
  const digits = unpadded
    .replaceAll("-", "+")
    .replaceAll("_", "/")
    .replace(/[^A-Za-z\d+/]+/g, "");
  return Uint8Array.fromBase64(digits.length % 4 === 1 ? digits.slice(0, -1) : digits);
}

function fromLooseHex(text: string): Uint8Array {
  const firstBad = text.search(/[^\da-f]/i);
  return Uint8Array.fromHex(text.slice(0, (firstBad < 0 ? text.length : firstBad) & ~1));
}

export function encode(text: string, encoding: Encoding): Uint8Array {
  switch (encoding) {
    case "utf8":
      return encodeUtf8(text);
    case "hex":
      return fromLooseHex(text);
    case "base64":
    case "base64url":
      return fromLooseBase64(text);
    case "latin1":
    case "ascii":
      return toCodeUnits(text, new Uint8Array(text.length));
    case "utf16le":
      return new Uint8Array(toCodeUnits(text, new Uint16Array(text.length)).buffer);
  }
}

export function decode(bytes: Uint8Array, encoding: Encoding): string {
  switch (encoding) {
    case "utf8":
      return decodeUtf8(bytes);
    case "hex":
      return bytes.toHex();
    case "base64":
    case "base64url":
      return bytes.toBase64({ alphabet: encoding, omitPadding: encoding === "base64url" });
    case "latin1":
      return fromCodeUnits(bytes);
    case "ascii":
      return fromCodeUnits(bytes.map((byte) => byte & 0x7f));
    case "utf16le":
      return fromCodeUnits(new Uint16Array(bytes.slice(0, bytes.length & ~1).buffer));
  }
}
