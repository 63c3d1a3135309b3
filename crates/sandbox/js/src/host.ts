// The whole interface between the JavaScript in a worker and its host, which is Rust for QuickJS and deno/ for V8.
// Guest code never sees it.

/** Each bundle is an ES module with no imports. Its default export is called once, when it is first needed. */
export type Bundle<Exports> = (host: Host) => Exports;

/** Strings given to the host must be well formed: no lone surrogates, not even escaped inside JSON. */
export interface Host {
  /** What the bundle of this name returned. */
  load(name: string): unknown;
  /** Sends one {@link Outgoing} message, as JSON, to the parent. */
  send(message: string, body?: Uint8Array): void;
  /** Sends the last message, and ends the process. */
  finish(message: string): never;
  /** Milliseconds on a monotonic clock, since the job started. */
  now(): number;
  /** {@link UrlParts} as JSON, or nothing for an invalid URL. */
  parseUrl(input: string, base: string | undefined): string | undefined;
  /** {@link UrlParts} as JSON. As in the standard, an invalid value changes nothing. */
  setUrlPart(href: string, part: Exclude<keyof UrlParts, "href" | "origin">, value: string): string;
  encodeUtf8(text: string): Uint8Array;
  /** The lower-case name of the encoding with this WHATWG label. */
  encodingName(label: string): string | undefined;
  /** Leaves any byte order mark in. Gives nothing for malformed input if `fatal`. */
  decodeText(encoding: string, bytes: Uint8Array, fatal: boolean): string | undefined;
  randomBytes(length: number): Uint8Array;
  digest(hash: Hash, data: Uint8Array): Uint8Array;
  hmac(hash: Hash, key: Uint8Array, data: Uint8Array): Uint8Array;
  /** {@link ZoneState} as JSON for an IANA name in any case, or nothing for an unknown zone. */
  timeZone(name: string, epochMs: number): string | undefined;
}

export type Hash = "SHA-1" | "SHA-256" | "SHA-384" | "SHA-512";

export type UrlParts = Record<
  "href" | "origin" | "protocol" | "username" | "password" | "host" | "hostname" | "port" | "pathname" | "search" | "hash",
  string
>;

export interface ZoneState {
  name: string;
  offsetSeconds: number;
  isDst: boolean;
}

/**
 * What the bundles `tool` and `script` return. They are loaded before the job is known, while the worker
 * waits in the pool. The Rust side runs the promise jobs after each of these calls.
 */
export interface Runtime {
  /**
   * `input` is {@link ToolInput} or {@link ScriptInput} as JSON. `evaluate` starts the user's source, and
   * settles when its top level has: for a tool, with whatever it defines as `execute`.
   */
  start(input: string, evaluate: () => Promise<unknown>): void;
  /** When, by {@link Host.now}, the next timer is due. */
  nextTimer(): number | undefined;
  /** Runs one timer that is due. */
  runTimer(): void;
  /** Whether an {@link Incoming} message is still to come. */
  awaitsParent(): boolean;
  receive(message: string, body: Uint8Array): void;
  /** No job, timer or message is left, so whatever is pending will never settle. It must make progress or finish. */
  stalled(): void;
  /** A rejection that still had no handler when the promise jobs ran out. */
  unhandled(reason: unknown): void;
}

export interface ToolInput {
  params: unknown;
  config: Record<string, unknown>;
}

export interface ScriptInput {
  kind: "tool" | "prompt" | "resource";
  result: unknown;
  responseTime: number | null;
  vars: Record<string, unknown>;
}

/** `stack` is the engine's own text. The Rust side maps its positions and drops frames that are not the user's. */
export interface Thrown {
  name: string;
  message: string;
  stack?: string;
}

export type Outgoing =
  | { type: "console"; level: "log" | "info" | "warn" | "error" | "debug"; message: string }
  | { type: "fetch"; id: number; method: string; url: string; headers: [string, string][]; redirect: "follow" | "manual" | "error" }
  | { type: "abortFetch"; id: number }
  /** Sent before a test's function runs, so that a test that hits a limit still gets its row. */
  | { type: "testStarted"; name: string }
  | { type: "test"; name: string; status: "passed" | "failed"; message?: string; actual?: unknown; expected?: unknown; durationMs: number }
  /** The code needed something that Node has and the sandbox lacks. It may catch the error that follows. */
  | { type: "unsupported"; message: string }
  /** Timers or requests are pending, so `returned` is followed by `threw` or `idle`. */
  | { type: "lingering" }
  // The last messages.
  | { type: "idle" }
  | { type: "returned"; value: unknown }
  | { type: "testsDone" }
  | { type: "threw"; error: Thrown }
  /** The source breaks the contract: there is no `execute`, or its result cannot be written as JSON. */
  | { type: "malformed"; message: string }
  /** The top level, or `execute`, waits on a promise that nothing can settle any more. */
  | { type: "neverSettles" };

export type Incoming =
  | { type: "response"; id: number; status: number; statusText: string; headers: [string, string][]; url: string; redirected: boolean }
  /** `network` is Node's "fetch failed" with this as its cause; `refused` is a guard's or a limit's own message. */
  | { type: "fetchFailed"; id: number; reason: "network" | "timeout" | "refused"; message: string; code?: string };
