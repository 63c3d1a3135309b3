// Most executions use few globals, so each is a getter that loads its bundle on first use.
import { host } from "../link";
import { define, defineProperty } from "./intrinsics";
import { installLocaleMethods } from "./locale-methods";
import { timers } from "./timers";

const GLOBALS_BY_BUNDLE = {
  blob: ["Blob", "File", "FormData"],
  buffer: ["Buffer"],
  clone: ["structuredClone"],
  console: ["console"],
  crypto: ["crypto", "CryptoKey"],
  events: ["Event", "CustomEvent", "EventTarget", "AbortController", "AbortSignal"],
  fetch: ["fetch", "Headers", "Request", "Response"],
  intl: ["Intl"],
  text: ["TextEncoder", "TextDecoder"],
  unsupported: [
    "ReadableStream",
    "WritableStream",
    "TransformStream",
    "TextEncoderStream",
    "TextDecoderStream",
    "CompressionStream",
    "DecompressionStream",
    "WebSocket",
  ],
  url: ["URL", "URLSearchParams"],
};

const globalObject = globalThis;

export function defineGlobal(name: string, value: unknown): void {
  define(globalObject, name, value);
}

function defineLazyGlobal(name: string, bundleName: string): void {
  defineProperty(globalObject, name, {
    configurable: true,
    get() {
      const value = (host.load(bundleName) as Record<string, unknown>)[name];
      defineGlobal(name, value);
      return value;
    },
    set(value: unknown) {
      defineGlobal(name, value);
    },
  });
}

export function installGlobals(): void {
  // Its call sites would hand guest code every function on the stack, the host's included.
  Reflect.deleteProperty(Error, "prepareStackTrace");
  for (const [name, value] of Object.entries(timers)) defineGlobal(name, value);
  const hasNativeIntl = "Intl" in globalObject;
  for (const [bundleName, names] of Object.entries(GLOBALS_BY_BUNDLE)) {
    if (bundleName === "intl" && hasNativeIntl) continue;
    for (const name of names) defineLazyGlobal(name, bundleName);
  }
  if (!hasNativeIntl) installLocaleMethods();
}
