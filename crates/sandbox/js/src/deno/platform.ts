// The part of Deno that the worker uses. It is typed here, so that the guest's bundles cannot name it.
import type { UrlParts } from "../host";

interface Hasher {
  update(data: Uint8Array): { digest(): Uint8Array };
}

interface NodeModules {
  "node:crypto": {
    createHash(name: string): Hasher;
    createHmac(name: string, key: Uint8Array): Hasher;
  };
  "node:vm": {
    constants: { DONT_CONTEXTIFY: symbol };
    createContext(global: symbol, options: object): typeof globalThis;
    runInContext(source: string, context: object, options: object): unknown;
  };
}

interface Platform {
  Deno: {
    args: string[];
    stdin: { read(buffer: Uint8Array): Promise<number | null> };
    stdout: { writeSync(bytes: Uint8Array): number };
    memoryUsage(): { heapUsed: number; external: number };
    exit(code: number): never;
  };
  process: {
    cpuUsage(): { user: number; system: number };
    getBuiltinModule<Name extends keyof NodeModules>(name: Name): NodeModules[Name];
  };
  URL: { parse(input: string, base?: string): UrlParts | null; new (href: string): UrlParts };
  TextEncoder: new () => { encode(text: string): Uint8Array };
  TextDecoder: new (
    label?: string,
    options?: { fatal: boolean; ignoreBOM: boolean },
  ) => { encoding: string; decode(bytes: Uint8Array): string };
  crypto: { getRandomValues(bytes: Uint8Array): Uint8Array };
  performance: { now(): number };
  /** From V8's `--expose-gc`. */
  gc(): void;
  setImmediate(run: () => void): void;
  setTimeout(run: () => void, delayMs: number): unknown;
  clearTimeout(timer: unknown): void;
  addEventListener(
    type: "unhandledrejection" | "error",
    listener: (event: { reason?: unknown; error?: unknown; preventDefault(): void }) => void,
  ): void;
}

export const platform = globalThis as unknown as Platform;

/** The `Launch` of src/launch.rs. */
export const launch = JSON.parse(platform.Deno.args[0] ?? "") as Record<
  "heap_bytes" | "message_bytes" | "body_bytes",
  number
>;
