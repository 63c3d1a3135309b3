import { host } from "../link";

export function encodeUtf8(text: string): Uint8Array {
  return host.encodeUtf8(text.toWellFormed());
}

/** Keeps a byte order mark, and puts U+FFFD for malformed input. */
export function decodeUtf8(bytes: Uint8Array): string {
  return host.decodeText("utf-8", bytes, false) ?? "";
}

export function withoutByteOrderMark(text: string): string {
  return text.startsWith("\ufeff") ? text.slice(1) : text;
}

export function isContinuationByte(byte: number | undefined): boolean {
  return byte !== undefined && byte >> 6 === 0b10;
}

/** As many whole characters as fit in `limit` bytes. */
export function truncateUtf8(bytes: Uint8Array, limit: number): Uint8Array {
  let end = Math.min(limit, bytes.length);
  while (isContinuationByte(bytes[end])) end--;
  return bytes.subarray(0, end);
}
