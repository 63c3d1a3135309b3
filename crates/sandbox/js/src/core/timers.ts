// The timer globals, with Node's `Timeout` objects.
import { GuestTypeError, apply, bare } from "./intrinsics";
import { type Entry, reportError, schedule } from "./schedule";

type Callback = (...args: unknown[]) => unknown;

const LONGEST_DELAY_MS = 2 ** 31 - 1;

/** Only timers that were turned into a number can be cleared by one. */
const byId = bare<Record<string, Timeout | undefined>>({});
let lastId = 0;

function checkCallback(callback: unknown): Callback {
  if (typeof callback === "function") return callback as Callback;
  throw new GuestTypeError('The "callback" argument must be of type function');
}

class Timeout {
  readonly #id = ++lastId;
  readonly #delayMs: number;
  readonly #fire: () => void;
  #entry: Entry;
  #closed = false;
  #hasRef = true;

  constructor(callback: Callback, args: unknown[], delayMs: number, repeats: boolean) {
    this.#delayMs = delayMs;
    this.#fire = () => {
      if (repeats) this.#entry = schedule(delayMs, this.#fire);
      apply(callback, this, args);
    };
    this.#entry = schedule(delayMs, this.#fire);
  }

  refresh(): this {
    this.#entry.run = undefined;
    if (!this.#closed) this.#entry = schedule(this.#delayMs, this.#fire);
    return this;
  }

  close(): this {
    this.#closed = true;
    this.#entry.run = undefined;
    return this;
  }

  // No timer holds an execution open, so the flag changes nothing.
  ref(): this {
    this.#hasRef = true;
    return this;
  }

  unref(): this {
    this.#hasRef = false;
    return this;
  }

  hasRef(): boolean {
    return this.#hasRef;
  }

  [Symbol.toPrimitive](): number {
    byId[this.#id] = this;
    return this.#id;
  }
}

function clampDelay(delay: unknown): number {
  const ms = (delay as number) * 1;
  return ms >= 1 && ms <= LONGEST_DELAY_MS ? ms | 0 : 1;
}

function clearTimer(timer: unknown): void {
  if (timer instanceof Timeout) timer.close();
  else if (typeof timer === "number" || typeof timer === "string") byId[timer]?.close();
}

async function runAsMicrotask(callback: Callback): Promise<void> {
  await undefined;
  try {
    callback();
  } catch (error) {
    reportError(error);
  }
}

export const timers = {
  setTimeout: (callback: unknown, delay?: unknown, ...args: unknown[]) =>
    new Timeout(checkCallback(callback), args, clampDelay(delay), false),
  setInterval: (callback: unknown, delay?: unknown, ...args: unknown[]) =>
    new Timeout(checkCallback(callback), args, clampDelay(delay), true),
  setImmediate: (callback: unknown, ...args: unknown[]) =>
    new Timeout(checkCallback(callback), args, 0, false),
  clearTimeout: clearTimer,
  clearInterval: clearTimer,
  clearImmediate: clearTimer,
  // The engine's own would hand an exception to the Rust side, past the test that it belongs to.
  queueMicrotask: (callback: unknown) => void runAsMicrotask(checkCallback(callback)),
};
