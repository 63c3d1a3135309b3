// `crypto.subtle`: digests and HMAC.
import type { Hash } from "../host";
import { host } from "../link";
import { isObject, nameClass, notSupported, requireBytes, toDomString } from "./webidl";

interface Algorithm {
  name?: unknown;
  hash?: unknown;
  length?: number;
}

interface HmacAlgorithm {
  name: "HMAC";
  hash: { name: Hash };
  length: number;
}

const BLOCK_BITS: Record<Hash, number> = { "SHA-1": 512, "SHA-256": 512, "SHA-384": 1024, "SHA-512": 1024 };
const UNSUPPORTED_METHODS = ["encrypt", "decrypt", "deriveBits", "deriveKey", "wrapKey", "unwrapKey"];

const secrets = new WeakMap<object, { bytes: Uint8Array; hash: Hash }>();

export class CryptoKey {
  readonly type = "secret";
  declare readonly extractable: boolean;
  declare readonly algorithm: HmacAlgorithm;
  declare readonly usages: string[];
}

function nameOf(algorithm: unknown): string {
  const name = isObject(algorithm) ? (algorithm as Algorithm).name : algorithm;
  if (name === undefined) throw new TypeError("The algorithm needs a name, and for HMAC keys a hash");
  return toDomString(name);
}

function requireHash(algorithm: unknown): Hash {
  const name = nameOf(algorithm).toUpperCase();
  if (Object.hasOwn(BLOCK_BITS, name)) return name as Hash;
  throw notSupported(`The hash "${nameOf(algorithm)}"`, `use ${Object.keys(BLOCK_BITS).join(", ")}`);
}

function requireHmac(algorithm: unknown): Algorithm {
  if (nameOf(algorithm).toUpperCase() === "HMAC") return algorithm as Algorithm;
  throw notSupported(`The algorithm "${nameOf(algorithm)}"`, "only HMAC is");
}

function requireRaw(format: unknown): void {
  if (format !== "raw") throw notSupported(`The key format "${toDomString(format)}"`, 'use "raw"');
}

function secretOf(key: CryptoKey) {
  const secret = secrets.get(key);
  if (!secret) throw new TypeError("The key is not a CryptoKey");
  return secret;
}

function createKey(
  bytes: Uint8Array,
  { hash: hashName, length }: Algorithm,
  extractable: unknown,
  given: Iterable<string>,
): CryptoKey {
  const hash = requireHash(hashName);
  const usages = [...new Set(given)];
  if (usages.length === 0 || usages.some((usage) => usage !== "sign" && usage !== "verify")) {
    throw new DOMException('The usages of an HMAC key must be "sign", "verify" or both', "SyntaxError");
  }
  if (bytes.length === 0) throw new DOMException("Zero-length key is not supported", "DataError");
  if (length !== undefined && length !== bytes.length * 8)
    throw new DOMException("Invalid key length", "DataError");
  const algorithm: HmacAlgorithm = { name: "HMAC", hash: { name: hash }, length: bytes.length * 8 };
  const key = Object.freeze(
    Object.assign(new CryptoKey(), { extractable: Boolean(extractable), algorithm, usages }),
  );
  secrets.set(key, { bytes: bytes.slice(), hash });
  return key;
}

function signature(algorithm: unknown, key: CryptoKey, data: unknown, usage: string): Uint8Array {
  requireHmac(algorithm);
  const { bytes, hash } = secretOf(key);
  if (!key.usages.includes(usage))
    throw new DOMException(`Unable to use this key to ${usage}`, "InvalidAccessError");
  return host.hmac(hash, bytes, requireBytes(data, "data"));
}

export const subtle = {
  async digest(algorithm: unknown, data: unknown): Promise<ArrayBuffer> {
    return host.digest(requireHash(algorithm), requireBytes(data, "data")).slice().buffer;
  },

  async importKey(
    format: unknown,
    data: unknown,
    algorithm: unknown,
    extractable: unknown,
    usages: Iterable<string>,
  ): Promise<CryptoKey> {
    const hmac = requireHmac(algorithm);
    requireRaw(format);
    return createKey(requireBytes(data, "keyData"), hmac, extractable, usages);
  },

  async generateKey(algorithm: unknown, extractable: unknown, usages: Iterable<string>): Promise<CryptoKey> {
    const hmac = requireHmac(algorithm);
    const bits = hmac.length ?? BLOCK_BITS[requireHash(hmac.hash)];
    if (bits % 8 !== 0 || bits < 0 || bits > 65_536) throw notSupported(`A key of ${bits} bits`);
    return createKey(host.randomBytes(bits / 8), hmac, extractable, usages);
  },

  async exportKey(format: unknown, key: CryptoKey): Promise<ArrayBuffer> {
    requireRaw(format);
    const { bytes } = secretOf(key);
    if (!key.extractable) throw new DOMException("key is not extractable", "InvalidAccessError");
    return bytes.slice().buffer;
  },

  async sign(algorithm: unknown, key: CryptoKey, data: unknown): Promise<ArrayBuffer> {
    return signature(algorithm, key, data, "sign").slice().buffer;
  },

  async verify(algorithm: unknown, key: CryptoKey, claimed: unknown, data: unknown): Promise<boolean> {
    const expected = signature(algorithm, key, data, "verify");
    const given = requireBytes(claimed, "signature");
    return (
      expected.reduce(
        (difference, byte, index) => difference | (byte ^ (given[index] ?? 0)),
        expected.length ^ given.length,
      ) === 0
    );
  },

  ...Object.fromEntries(
    UNSUPPORTED_METHODS.map((name) => [name, () => Promise.reject(notSupported(`crypto.subtle.${name}`))]),
  ),
};

nameClass(CryptoKey, "CryptoKey");
