// The bundle that makes V8's globals the same as QuickJS's. Unlike the rest of this folder, it runs beside the tool.
import { define } from "../core/intrinsics";
import { bundle, host } from "../link";
import { DOMException } from "./dom-exception";
import { refuseMissingLocales } from "./locales";

const ONLY_IN_V8 = ["Temporal", "WebAssembly", "gc"];

interface CallSite {
  getFileName(): string | undefined;
  toString(): string;
}

/** As in QuickJS, a stack is frames alone. Only the tool's are kept, so it shows no path of this machine. */
function prepareStackTrace(_error: unknown, sites: CallSite[]): string {
  const own = sites.filter((site) => site.getFileName() === "tool.js");
  return own.map((site) => `    at ${site.toString()}\n`).join("");
}

function btoa(data: unknown): string {
  const codes = Array.from(String(data), (character) => character.charCodeAt(0));
  if (codes.some((code) => code > 0xff)) throw new DOMException("Invalid character", "InvalidCharacterError");
  return Uint8Array.from(codes).toBase64();
}

function atob(data: unknown): string {
  const text = String(data);
  let bytes: Uint8Array;
  try {
    bytes = Uint8Array.fromBase64(text);
  } catch {
    throw new DOMException("The string to be decoded is not correctly encoded", "InvalidCharacterError");
  }
  return Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
}

export default bundle(() => {
  for (const name of ONLY_IN_V8) {
    if (!Reflect.deleteProperty(globalThis, name)) Reflect.set(globalThis, name, undefined);
  }
  const performance = { timeOrigin: Date.now(), now: () => host.now() };
  for (const [name, value] of Object.entries({ DOMException, atob, btoa, performance })) {
    define(globalThis, name, value);
  }
  refuseMissingLocales();
  define(Error, "prepareStackTrace", prepareStackTrace);
});
