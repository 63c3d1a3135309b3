import { bundle, host } from "../link";
import { CryptoKey, subtle } from "../web/subtle";
import { requireBytes } from "../web/webidl";

const MOST_RANDOM_BYTES = 65_536;

function getRandomValues(array: unknown): unknown {
  if (!ArrayBuffer.isView(array) || !/Int|Uint/.test(Object.prototype.toString.call(array))) {
    throw new DOMException("The data argument must be an integer-type TypedArray", "TypeMismatchError");
  }
  if (array.byteLength > MOST_RANDOM_BYTES)
    throw new DOMException("The requested length exceeds 65,536 bytes", "QuotaExceededError");
  requireBytes(array, "data").set(host.randomBytes(array.byteLength));
  return array;
}

function randomUUID(): string {
  const bytes = host.randomBytes(16);
  // The version, 4, and the variant.
  bytes[6] = ((bytes[6] ?? 0) & 0x0f) | 0x40;
  bytes[8] = ((bytes[8] ?? 0) & 0x3f) | 0x80;
  return bytes.toHex().replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

export default bundle(() => ({ crypto: { getRandomValues, randomUUID, subtle }, CryptoKey }));
