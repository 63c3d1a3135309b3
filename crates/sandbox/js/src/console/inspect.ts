// Prints any value as Node's `util.inspect` does.
import { INSPECT, isArrayBuffer, isObject } from "../web/webidl";
import { classNameOf, headingOf, isError, labelOf } from "./headings";
import { arrangeInGrid, fitsOnOneLine, indentLines } from "./layout";
import { plural, quote, showBytes, showKey, showPrimitive } from "./primitives";

export interface InspectOptions {
  depth?: number | null;
  breakLength?: number;
  /** An object is put on one line only if it holds fewer levels than this. */
  compact?: number | boolean;
  maxArrayLength?: number | null;
  maxStringLength?: number | null;
  showHidden?: boolean;
  customInspect?: boolean;
}

/** An object's text, apart from its own properties. */
interface Shape {
  label: string;
  /** Whether the label says everything when there is nothing to put in braces. */
  standsAlone?: boolean;
  list?: ArrayLike<unknown>;
  size?: number;
  entries?: (level: number) => string[];
}

function isIndex(key: string | symbol): boolean {
  return typeof key === "string" && String(Number(key) >>> 0) === key;
}

class Printer {
  readonly #options: InspectOptions;
  readonly #depth: number;
  readonly #breakLength: number;
  readonly #compact: number;
  readonly #maxItems: number;
  readonly #maxCharacters: number;
  readonly #ancestors: object[] = [];
  readonly #cycleNumbers = new Map<object, number>();
  #lastOpenedLevel = 0;

  constructor(options: InspectOptions) {
    const {
      depth = 2,
      breakLength = 80,
      compact = 3,
      maxArrayLength = 100,
      maxStringLength = 10_000,
    } = options;
    this.#options = options;
    this.#depth = depth ?? Infinity;
    this.#breakLength = breakLength;
    this.#compact = compact === true ? Infinity : Number(compact);
    this.#maxItems = maxArrayLength ?? Infinity;
    this.#maxCharacters = maxStringLength ?? Infinity;
  }

  show(value: unknown, level: number): string {
    if (typeof value === "string") return this.#showString(value, level);
    if (!isObject(value)) return showPrimitive(value);
    const isPrototype =
      (Reflect.getOwnPropertyDescriptor(value, "constructor")?.value as { prototype?: unknown } | undefined)
        ?.prototype === value;
    const custom: unknown = Reflect.get(value, INSPECT);
    if (typeof custom === "function" && !isPrototype && this.#options.customInspect !== false) {
      const options = { ...this.#options, depth: this.#depth, stylize: String };
      const shown: unknown = Reflect.apply(custom, value, [this.#depth - level, options, inspect]);
      if (shown !== value)
        return isObject(shown) ? this.show(shown, level) : indentLines(String(shown), 2 * level);
    }
    if (this.#ancestors.includes(value)) {
      const number = this.#cycleNumbers.get(value) ?? this.#cycleNumbers.size + 1;
      this.#cycleNumbers.set(value, number);
      return `[Circular *${number}]`;
    }
    return this.#showObject(
      value,
      isPrototype ? this.#plainShape(value) : this.#shapeOf(value, level),
      level,
    );
  }

  #room(level: number): number {
    return this.#breakLength - 2 * level;
  }

  #showString(whole: string, level: number): string {
    const text = whole.slice(0, this.#maxCharacters);
    const rest =
      text.length < whole.length ? `... ${plural(whole.length - text.length, "more character")}` : "";
    const lines = text.length > 16 && text.length > this.#room(level) - 4 ? text.split(/(?<=\n)/) : [text];
    return indentLines(lines.map(quote).join(" +\n"), 2 * level + 2) + rest;
  }

  #showObject(value: object, shape: Shape, level: number): string {
    const { label, list, size = 0 } = shape;
    const keys = this.#keysOf(value, shape);
    const [open, close] = list ? ["[", "]"] : ["{", "}"];
    const opening = label ? `${label} ${open}` : open;
    if (size === 0 && keys.length === 0) return shape.standsAlone ? label : opening + close;
    if (level > this.#depth)
      return classNameOf(value) ? `[${labelOf(value, "Object")}]` : labelOf(value, "Object");

    this.#ancestors.push(value);
    this.#lastOpenedLevel = level;
    const entries = [
      ...(shape.entries?.(level + 1) ?? []),
      ...keys.map((key) => this.#showProperty(value, key, level + 1)),
    ];
    this.#ancestors.pop();

    const cycleNumber = this.#cycleNumbers.get(value);
    const start = cycleNumber ? `<ref *${cycleNumber}> ${opening}` : opening;
    const room = this.#room(level);
    let lines = entries;
    if (list && this.#compact > 0) {
      const alignRight = entries.every((_, index) => ["number", "bigint"].includes(typeof list[index]));
      lines = arrangeInGrid(entries, {
        room,
        compact: this.#compact,
        alignRight,
        isCut: entries.length > this.#maxItems,
      });
    }
    // Node does not count the space after a heading or a reference.
    const slack = shape.standsAlone || cycleNumber ? 1 : 0;
    const isShallow = this.#lastOpenedLevel - level < this.#compact;
    if (lines === entries && isShallow && fitsOnOneLine(start, entries, room + slack))
      return `${start} ${entries.join(", ")} ${close}`;
    const newline = "\n" + "  ".repeat(level);
    return `${start}${newline}  ${lines.join(`,${newline}  `)}${newline}${close}`;
  }

  #keysOf(value: object, { label, list }: Shape): (string | symbol)[] {
    // Listing the keys of a large buffer would make a string for each byte.
    if (ArrayBuffer.isView(value) && value.byteLength > 65_536) return [];
    const isShown = (key: string | symbol) =>
      this.#options.showHidden === true || Object.prototype.propertyIsEnumerable.call(value, key);
    const keys = Reflect.ownKeys(value).filter(
      (key) => !((list || value instanceof String) && isIndex(key)) && isShown(key),
    );
    if (!isError(value)) return keys;
    const isInTitle = (key: string | symbol) =>
      key === "stack" || ((key === "name" || key === "message") && label.includes(value[key]));
    const hidden = ["cause", "errors"].filter((key) => Object.hasOwn(value, key) && !keys.includes(key));
    return [...keys.filter((key) => !isInTitle(key)), ...hidden];
  }

  #showSlot(descriptor: PropertyDescriptor | undefined, level: number): string {
    if (descriptor?.get) return descriptor.set ? "[Getter/Setter]" : "[Getter]";
    return descriptor?.set ? "[Setter]" : this.show(descriptor?.value, level);
  }

  #showProperty(holder: object, key: string | symbol, level: number): string {
    const descriptor = Reflect.getOwnPropertyDescriptor(holder, key);
    return `${showKey(key, descriptor?.enumerable ?? true)}: ${this.#showSlot(descriptor, level)}`;
  }

  #showList(list: ArrayLike<unknown>, level: number): string[] {
    const entries = [];
    let presentIndexes: number[] | undefined;
    let index = 0;
    while (index < list.length && entries.length < this.#maxItems) {
      const descriptor = Reflect.getOwnPropertyDescriptor(list, index);
      if (descriptor) {
        entries.push(this.#showSlot(descriptor, level));
        index++;
      } else {
        presentIndexes ??= Object.keys(list).filter(isIndex).map(Number);
        const next = presentIndexes.find((present) => present > index) ?? list.length;
        entries.push(`<${plural(next - index, "empty item")}>`);
        index = next;
      }
    }
    return index < list.length ? [...entries, `... ${plural(list.length - index, "more item")}`] : entries;
  }

  #showCollection(collection: Map<unknown, unknown> | Set<unknown>, level: number): string[] {
    const entries = [];
    for (const [key, item] of collection.entries()) {
      if (entries.length >= this.#maxItems)
        return [...entries, `... ${plural(collection.size - entries.length, "more item")}`];
      entries.push(
        (collection instanceof Map ? `${this.show(key, level)} => ` : "") + this.show(item, level),
      );
    }
    return entries;
  }

  #plainShape(value: object): Shape {
    const label = labelOf(value, "Object");
    return { label: label === "Object" ? "" : label };
  }

  #shapeOf(value: object, level: number): Shape {
    if (Object.prototype.toString.call(value) === "[object Arguments]") return { label: "[Arguments]" };
    if (Array.isArray(value) || (ArrayBuffer.isView(value) && !(value instanceof DataView))) {
      const list = value as ArrayLike<unknown>;
      const label = labelOf(value, "Array", list.length);
      return {
        label: label === `Array(${list.length})` ? "" : label,
        list,
        size: list.length,
        entries: (inner) => this.#showList(list, inner),
      };
    }
    if (value instanceof Map || value instanceof Set) {
      return {
        label: labelOf(value, "Object", value.size),
        size: value.size,
        entries: (inner) => this.#showCollection(value, inner),
      };
    }
    const heading = headingOf(value);
    if (heading !== undefined) return { label: indentLines(heading, 2 * level), standsAlone: true };
    const internals = this.#internalsOf(value);
    return internals
      ? { label: labelOf(value, "Object"), size: 1, entries: internals }
      : this.#plainShape(value);
  }

  /** The entries for built-in objects whose state is not in properties. */
  #internalsOf(value: object): Shape["entries"] {
    if (isArrayBuffer(value)) {
      return () => [
        `[Uint8Contents]: <${showBytes(new Uint8Array(value), this.#maxItems)}>`,
        `[byteLength]: ${value.byteLength}`,
      ];
    }
    if (value instanceof DataView) {
      return (level) => [
        `[byteLength]: ${value.byteLength}`,
        `[byteOffset]: ${value.byteOffset}`,
        `[buffer]: ${this.show(value.buffer, level)}`,
      ];
    }
    if (value instanceof WeakMap || value instanceof WeakSet) return () => ["<items unknown>"];
    // JavaScript can neither read a promise's state nor look into an iterator without using it up.
    if (value instanceof Promise) return () => ["<state unknown>"];
    if (/^\[object (Map|Set) Iterator]$/.test(Object.prototype.toString.call(value)))
      return () => ["<items unknown>"];
    return undefined;
  }
}

export function inspect(value: unknown, options: InspectOptions = {}): string {
  return new Printer(options).show(value, 0);
}
