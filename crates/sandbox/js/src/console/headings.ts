// What is printed before an object's braces: its class, or the whole of a function, date or error.
import { showPrimitive } from "./primitives";

/** Nothing for an object with no prototype. */
export function classNameOf(value: object): string | undefined {
  for (let holder: object | null = value; holder; holder = Reflect.getPrototypeOf(holder)) {
    const type: unknown = Reflect.getOwnPropertyDescriptor(holder, "constructor")?.value;
    if (typeof type !== "function" || type.name === "") continue;
    if (Object.prototype.isPrototypeOf.call(type.prototype ?? {}, value)) return type.name;
  }
  return Reflect.getPrototypeOf(value) ? "Object <[Object: null prototype] {}>" : undefined;
}

/** Such as `Map(2)`, `Point [tag]` or `[Object: null prototype]`. */
export function labelOf(value: object, kind: string, size?: number): string {
  const name = classNameOf(value);
  const count = size === undefined ? "" : `(${size})`;
  const label = name === undefined ? `[${kind}${count}: null prototype]` : name + count;
  const tag: unknown = Reflect.get(value, Symbol.toStringTag);
  const showsTag =
    typeof tag === "string" &&
    tag !== "" &&
    tag !== (name ?? kind) &&
    !Object.prototype.propertyIsEnumerable.call(value, Symbol.toStringTag);
  return showsTag ? `${label} [${tag}]` : label;
}

export function isError(value: unknown): value is Error {
  return Error.isError(value) || value instanceof Error;
}

function functionHeading(value: { name: string }): string {
  if (/^class[\s{][^]*}$/.test(Function.prototype.toString.call(value))) {
    const parent = (Reflect.getPrototypeOf(value) as { name?: string } | null)?.name;
    return `[class ${(Object.hasOwn(value, "name") && value.name) || "(anonymous)"}${parent ? ` extends ${parent}` : ""}]`;
  }
  const kind = classNameOf(value) ?? "Function";
  return value.name ? `[${kind}: ${value.name}]` : `[${kind} (anonymous)]`;
}

function errorTitle(error: Error): string {
  const { name = "Error", message = "" } = error as { name?: unknown; message?: unknown };
  const className = classNameOf(error) ?? "";
  let title = String(name);
  if (error instanceof DOMException) title = `DOMException [${title}]`;
  else if (className.endsWith("Error") && !title.includes(className)) {
    title = className.includes(title) ? className : `${className} [${title}]`;
  }
  return message === "" ? title : `${title}: ${String(message)}`;
}

function isGuestFrame(line: string): boolean {
  return /\b(tool|script)\.js:\d/.test(line);
}

function errorHeading(error: Error): string {
  const stack: unknown = error.stack;
  let text = errorTitle(error);
  if (typeof stack === "string" && stack !== "") {
    // The engine's stacks are frames alone. One that has a title was written by guest code.
    text = stack.startsWith("    at ") ? [text, ...stack.split("\n").filter(isGuestFrame)].join("\n") : stack;
  }
  return text.includes("\n    at ") ? text : `[${text}]`;
}

/** The text of an object that needs no braces unless it has further properties. */
export function headingOf(value: object): string | undefined {
  if (typeof value === "function") return functionHeading(value);
  if (isError(value)) return errorHeading(value);
  if (value instanceof Date || value instanceof RegExp) {
    const label = labelOf(value, "Object");
    const text =
      value instanceof Date && !Number.isNaN(value.getTime()) ? value.toISOString() : value.toString();
    return label === "Date" || label === "RegExp" ? text : `${label} ${text}`;
  }
  for (const box of [Number, String, Boolean, BigInt, Symbol]) {
    if (value instanceof box) return `[${box.name}: ${showPrimitive(value.valueOf())}]`;
  }
  return undefined;
}
