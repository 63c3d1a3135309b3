import { encodeUtf8 } from "./utf8";

/** Unlike `decodeURIComponent`, it leaves a stray `%` alone and accepts any bytes. */
export function percentDecode(text: string): Uint8Array {
  const bytes = encodeUtf8(text);
  let length = 0;
  for (let index = 0; index < bytes.length; index++) {
    const byte = bytes[index] ?? 0;
    const digits = byte === 0x25 ? String.fromCharCode(...bytes.subarray(index + 1, index + 3)) : "";
    const isEscape = digits !== "" && /^[\da-f]{2}$/i.test(digits);
    bytes[length++] = isEscape ? parseInt(digits, 16) : byte;
    if (isEscape) index += 2;
  }
  return bytes.subarray(0, length);
}
