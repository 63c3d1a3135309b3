// `Event` and `EventTarget`. As in Node, there is no tree for an event to travel through.
import { host, load } from "../link";
import { isObject, nameClass, requireArguments, toDomString, withCode } from "./webidl";

interface EventInit {
  bubbles?: unknown;
  cancelable?: unknown;
  composed?: unknown;
  detail?: unknown;
}

interface ListenerOptions {
  capture?: unknown;
  once?: unknown;
  signal?: EventTarget & { aborted: boolean };
}

interface Listener {
  callback: object;
  capture: boolean;
  once: boolean;
  removed: boolean;
}

interface DispatchState {
  target: EventTarget | null;
  active: boolean;
  stopped: boolean;
}

let dispatchStateOf: (event: Event) => DispatchState;

export class Event {
  readonly #type: string;
  readonly #init: EventInit;
  readonly #timeStamp = host.now();
  readonly #state: DispatchState = { target: null, active: false, stopped: false };
  #defaultPrevented = false;
  #cancelBubble = false;

  static {
    dispatchStateOf = (event) => event.#state;
  }

  constructor(...args: [type: unknown, init?: EventInit | null]) {
    requireArguments(args, 1);
    this.#type = toDomString(args[0]);
    this.#init = { ...args[1] };
  }

  get type() {
    return this.#type;
  }
  get bubbles() {
    return Boolean(this.#init.bubbles);
  }
  get cancelable() {
    return Boolean(this.#init.cancelable);
  }
  get composed() {
    return Boolean(this.#init.composed);
  }
  get timeStamp() {
    return this.#timeStamp;
  }
  get defaultPrevented() {
    return this.#defaultPrevented;
  }
  get cancelBubble() {
    return this.#cancelBubble;
  }
  get target() {
    return this.#state.target;
  }
  get currentTarget() {
    return this.#state.active ? this.#state.target : null;
  }
  get eventPhase() {
    return this.#state.active ? 2 : 0;
  }

  composedPath(): EventTarget[] {
    return this.currentTarget ? [this.currentTarget] : [];
  }

  preventDefault(): void {
    if (this.cancelable) this.#defaultPrevented = true;
  }

  stopPropagation(): void {
    this.#cancelBubble = true;
  }

  stopImmediatePropagation(): void {
    this.#cancelBubble = this.#state.stopped = true;
  }
}

export class CustomEvent extends Event {
  readonly #detail: unknown;

  constructor(...args: [type: unknown, init?: EventInit | null]) {
    super(...args);
    this.#detail = args[1]?.detail ?? null;
  }

  get detail() {
    return this.#detail;
  }
}

function readOptions(options: unknown): ListenerOptions {
  return isObject(options) ? options : { capture: options };
}

export class EventTarget {
  /** Each list is replaced rather than changed, so that a dispatch can go on reading its own. */
  readonly #listeners = new Map<string, Listener[]>();

  addEventListener(type: unknown, callback: unknown, options?: unknown): void {
    if (callback === null || callback === undefined) return;
    if (!isObject(callback))
      throw withCode(
        new TypeError('The "listener" argument must be a function or an object'),
        "ERR_INVALID_ARG_TYPE",
      );
    const name = toDomString(type);
    const { capture, once, signal } = readOptions(options);
    if (signal?.aborted || this.#find(name, callback, capture)) return;
    const listener = { callback, capture: Boolean(capture), once: Boolean(once), removed: false };
    this.#listeners.set(name, [...(this.#listeners.get(name) ?? []), listener]);
    signal?.addEventListener("abort", () => {
      this.#remove(name, listener);
    });
  }

  removeEventListener(type: unknown, callback: unknown, options?: unknown): void {
    const name = toDomString(type);
    const listener = this.#find(name, callback, readOptions(options).capture);
    if (listener) this.#remove(name, listener);
  }

  dispatchEvent(event: unknown): boolean {
    if (!(event instanceof Event))
      throw withCode(
        new TypeError('The "event" argument must be an instance of Event'),
        "ERR_INVALID_ARG_TYPE",
      );
    const state = dispatchStateOf(event);
    if (state.active)
      throw withCode(
        new Error(`The event "${event.type}" is already being dispatched`),
        "ERR_EVENT_RECURSION",
      );
    state.target = this;
    state.active = true;
    for (const listener of this.#listeners.get(event.type) ?? []) {
      if (state.stopped) break;
      if (listener.removed) continue;
      if (listener.once) this.#remove(event.type, listener);
      this.#call(listener.callback, event);
    }
    state.active = false;
    return !event.defaultPrevented;
  }

  #call(callback: object, event: Event): void {
    try {
      if (typeof callback === "function") Reflect.apply(callback, this, [event]);
      else (callback as { handleEvent?(event: Event): void }).handleEvent?.(event);
    } catch (error) {
      load("core").loop.reportError(error);
    }
  }

  #find(name: string, callback: unknown, capture: unknown): Listener | undefined {
    return this.#listeners
      .get(name)
      ?.find((listener) => listener.callback === callback && listener.capture === Boolean(capture));
  }

  #remove(name: string, listener: Listener): void {
    listener.removed = true;
    this.#listeners.set(name, this.#listeners.get(name)?.filter((other) => other !== listener) ?? []);
  }
}

nameClass(Event, "Event", ["type", "defaultPrevented", "cancelable", "timeStamp"]);
nameClass(CustomEvent, "CustomEvent");
nameClass(EventTarget, "EventTarget");
