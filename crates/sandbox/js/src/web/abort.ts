import { load } from "../link";
import { Event, EventTarget } from "./events";
import { nameClass, withCode } from "./webidl";

const INTERNAL = Symbol();

let abortSignal: (signal: AbortSignal, reason: unknown) => void;

/** Calls `callback` before the signal's listeners, which cannot stop it. Returns a function that undoes this. */
export let whenAborted: (signal: AbortSignal, callback: () => void) => () => void;

export class AbortSignal extends EventTarget {
  #aborted = false;
  #reason: unknown;
  #onabort: unknown = null;
  readonly #callbacks = new Set<() => void>();
  readonly #dependents: AbortSignal[] = [];

  static {
    abortSignal = (signal, reason = new DOMException("This operation was aborted", "AbortError")) => {
      // Every dependent signal reads as aborted before any listener runs.
      for (const aborted of signal.#markAborted(reason)) {
        for (const callback of aborted.#callbacks) callback();
        aborted.dispatchEvent(new Event("abort"));
      }
    };
    whenAborted = (signal, callback) => {
      signal.#callbacks.add(callback);
      return () => signal.#callbacks.delete(callback);
    };
  }

  constructor(key?: symbol) {
    if (key !== INTERNAL) throw withCode(new TypeError("Illegal constructor"), "ERR_ILLEGAL_CONSTRUCTOR");
    super();
  }

  static abort(reason?: unknown): AbortSignal {
    const signal = new AbortSignal(INTERNAL);
    abortSignal(signal, reason);
    return signal;
  }

  static timeout(delay: unknown): AbortSignal {
    if (typeof delay !== "number")
      throw withCode(new TypeError('The "delay" argument must be of type number'), "ERR_INVALID_ARG_TYPE");
    if (!Number.isInteger(delay) || delay < 0 || delay >= 2 ** 32) {
      throw withCode(
        new RangeError(`The value of "delay" is out of range. Received ${delay}`),
        "ERR_OUT_OF_RANGE",
      );
    }
    const signal = new AbortSignal(INTERNAL);
    load("core").loop.schedule(Math.max(delay, 1), () => {
      abortSignal(signal, new DOMException("The operation was aborted due to timeout", "TimeoutError"));
    });
    return signal;
  }

  static any(signals: Iterable<unknown>): AbortSignal {
    const sources = [...signals];
    if (!sources.every((source) => source instanceof AbortSignal)) {
      throw withCode(
        new TypeError('Each of "signals" must be an instance of AbortSignal'),
        "ERR_INVALID_ARG_TYPE",
      );
    }
    const signal = new AbortSignal(INTERNAL);
    for (const source of sources) {
      if (source.#aborted) signal.#markAborted(source.#reason);
      else source.#dependents.push(signal);
    }
    return signal;
  }

  get aborted() {
    return this.#aborted;
  }
  get reason() {
    return this.#reason;
  }
  get onabort() {
    return this.#onabort;
  }

  set onabort(handler: unknown) {
    this.#onabort = handler;
    this.addEventListener("abort", this.#callHandler);
  }

  throwIfAborted(): void {
    if (this.#aborted) throw this.#reason;
  }

  #callHandler(event: Event): void {
    if (typeof this.#onabort === "function") Reflect.apply(this.#onabort, this, [event]);
  }

  /** Returns the signals that this changed. */
  #markAborted(reason: unknown): AbortSignal[] {
    if (this.#aborted) return [];
    this.#aborted = true;
    this.#reason = reason;
    return [this, ...this.#dependents.flatMap((dependent) => dependent.#markAborted(reason))];
  }
}

export class AbortController {
  readonly #signal = new AbortSignal(INTERNAL);

  get signal() {
    return this.#signal;
  }

  abort(reason?: unknown): void {
    abortSignal(this.#signal, reason);
  }
}

nameClass(AbortSignal, "AbortSignal", ["aborted"]);
nameClass(AbortController, "AbortController", ["signal"]);
