// The functions of `Host` that only compute. `timeZone` is missing, since only our own `Intl` needs it.
import type { Hash, Host, UrlParts } from "../host";
import { platform } from "./platform";
import { toGuestBytes } from "./realm";

function urlParts(url: UrlParts): string {
  const { href, origin, protocol, username, password, host, hostname, port, pathname, search, hash } = url;
  return JSON.stringify({ href, origin, protocol, username, password, host, hostname, port, pathname, search, hash });
}

const nodeCrypto = () => platform.process.getBuiltinModule("node:crypto");
const nodeHashName = (hash: Hash) => hash.replace("SHA-", "sha");

export const natives: Omit<Host, "load" | "send" | "finish" | "now" | "timeZone"> = {
  parseUrl(input, base) {
    const url = platform.URL.parse(input, base);
    return url ? urlParts(url) : undefined;
  },
  setUrlPart(href, part, value) {
    const url = new platform.URL(href);
    url[part] = value;
    return urlParts(url);
  },
  encodeUtf8: (text) => toGuestBytes(new platform.TextEncoder().encode(text)),
  encodingName(label) {
    try {
      return new platform.TextDecoder(label).encoding;
    } catch {
      return undefined;
    }
  },
  decodeText(encoding, bytes, fatal) {
    const decoder = new platform.TextDecoder(encoding, { fatal, ignoreBOM: true });
    try {
      return decoder.decode(bytes);
    } catch {
      return undefined;
    }
  },
  randomBytes: (length) => toGuestBytes(platform.crypto.getRandomValues(new Uint8Array(length))),
  digest: (hash, data) => toGuestBytes(nodeCrypto().createHash(nodeHashName(hash)).update(data).digest()),
  hmac: (hash, key, data) => toGuestBytes(nodeCrypto().createHmac(nodeHashName(hash), key).update(data).digest()),
};
