import { load } from "../link";
import { isObject, requireArguments } from "./webidl";

type ViewConstructor = new (buffer: unknown, offset: number, length: number) => object;

const ERROR_TYPES = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];
const BOXES = [Number, String, Boolean, BigInt];
const UNCLONABLE_TYPES = [Promise, WeakMap, WeakSet, WeakRef, Symbol, Iterator];
/** Their state is private, so a copy would be an empty object. */
const UNCLONABLE_TAGS = ["URL", "URLSearchParams", "Headers", "Request", "Response", "FormData"];

function cannotClone(what: string): DOMException {
  return new DOMException(`${what} could not be cloned.`, "DataCloneError");
}

function tagOf(value: object): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

function setOwn(target: object, key: string, value: unknown, enumerable: boolean): void {
  Object.defineProperty(target, key, { value, enumerable, writable: true, configurable: true });
}

class Cloner {
  readonly #copies = new Map<object, object>();

  clone(value: unknown): unknown {
    if (typeof value === "function" || typeof value === "symbol") throw cannotClone(String(value));
    if (!isObject(value)) return value;
    const known = this.#copies.get(value);
    if (known) return known;
    const whole = this.#cloneLeaf(value);
    if (!whole) return this.#cloneContainer(value);
    this.#copies.set(value, whole);
    return whole;
  }

  /** Nothing for an object that can hold others, and so be part of a cycle. */
  #cloneLeaf(value: object): object | undefined {
    const tag = tagOf(value);
    if (Object.getPrototypeOf(value) === Object.prototype || Array.isArray(value)) return undefined;
    if (UNCLONABLE_TAGS.includes(tag) || UNCLONABLE_TYPES.some((type) => value instanceof type))
      throw cannotClone(`#<${tag}>`);
    if (value instanceof Date) return new Date(value.getTime());
    if (value instanceof RegExp) return new RegExp(value.source, value.flags);
    if (value instanceof ArrayBuffer) return value.slice(0);
    if (value instanceof DOMException) return new DOMException(value.message, value.name);
    if (BOXES.some((box) => value instanceof box)) return Object(value.valueOf()) as object;
    if (ArrayBuffer.isView(value)) {
      const View = Reflect.get(globalThis, tag) as ViewConstructor;
      return new View(
        this.clone(value.buffer),
        value.byteOffset,
        "length" in value ? Number(value.length) : value.byteLength,
      );
    }
    if (value instanceof SharedArrayBuffer || tag === "CryptoKey") return value;
    if (tag !== "Blob" && tag !== "File") return undefined;
    const { Blob, File } = load("blob");
    return value instanceof File ? new File([value], value.name, value) : new Blob([value], value);
  }

  #remember<Copy extends object>(value: object, copy: Copy): Copy {
    this.#copies.set(value, copy);
    return copy;
  }

  #cloneContainer(value: object): object {
    if (value instanceof Map) {
      const copy = this.#remember(value, new Map());
      for (const [key, item] of [...value]) copy.set(this.clone(key), this.clone(item));
      return copy;
    }
    if (value instanceof Set) {
      const copy = this.#remember(value, new Set());
      for (const item of [...value]) copy.add(this.clone(item));
      return copy;
    }
    if (value instanceof Error) {
      const ErrorType = ERROR_TYPES.find((type) => type.name === value.name) ?? Error;
      const copy = this.#remember(value, new ErrorType(value.message));
      setOwn(copy, "stack", value.stack, false);
      if (Object.hasOwn(value, "cause")) setOwn(copy, "cause", this.clone(value.cause), false);
      return copy;
    }
    const copy = this.#remember(value, Array.isArray(value) ? new Array<unknown>(value.length) : {});
    for (const [key, item] of Object.entries(value)) setOwn(copy, key, this.clone(item), true);
    return copy;
  }
}

export function structuredClone(
  ...args: [value: unknown, options?: { transfer?: Iterable<unknown> } | null]
): unknown {
  requireArguments(args, 1);
  const transferred = [...(args[1]?.transfer ?? [])];
  if (!transferred.every((item) => item instanceof ArrayBuffer))
    throw new DOMException("Only an ArrayBuffer can be transferred.", "DataCloneError");
  const copy = new Cloner().clone(args[0]);
  for (const buffer of transferred) buffer.transfer(0);
  return copy;
}
