import { isRecord, list, record, text } from "../format";
import { isExact } from "../json";

export type Schema = Record<string, unknown>;

/** A schema can refer to itself without end, and can branch at each turn. */
const MOST_STEPS = 200;

function pointedTo(reference: string, root: Schema): unknown {
  if (!reference.startsWith("#")) return {};
  const keys = reference
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("%20", " ").replaceAll("~1", "/").replaceAll("~0", "~"));
  return keys.reduce<unknown>((node, key) => (Array.isArray(node) ? node[Number(key)] : record(node)[key]), root);
}

function merge(one: Schema, other: Schema): Schema {
  const both = { ...one, ...other };
  if (one.properties && other.properties) both.properties = { ...record(one.properties), ...record(other.properties) };
  if (one.required && other.required) both.required = [...list(one.required), ...list(other.required)];
  return both;
}

/** The forms that a value may take, each with one type and no `$ref`, `allOf`, `anyOf` or `oneOf`. Null comes last. */
export function variants(schema: unknown, root: Schema): Schema[] {
  let steps = 0;
  function expand(node: Schema): Schema[] {
    if (++steps > MOST_STEPS) return [];
    const { $ref, ...unreferring } = node;
    if (typeof $ref === "string") return expand(merge(record(pointedTo($ref, root)), unreferring));
    const { allOf, anyOf, oneOf, nullable, ...own } = node;
    const [first, ...others] = list(allOf);
    if (first) return expand(record(first)).flatMap((part) => expand(merge(part, { ...node, allOf: others })));
    const branches = list(anyOf ?? oneOf);
    const types = Array.isArray(own.type) && !own.enum ? own.type : [own.type];
    const found = branches.length
      ? branches.flatMap((branch) => expand(merge(own, record(branch))))
      : types.map((type) => ({ ...own, type: type ?? (own.properties ? "object" : own.items ? "array" : undefined) }));
    return nullable === true ? [...found, { type: "null" }] : found;
  }
  const all = expand(record(schema));
  if (all.length > 1 && all.every((one) => "const" in one))
    return [{ ...record(schema), enum: all.map((one) => one.const) }];
  return all.length ? all.toSorted((a, b) => Number(a.type === "null") - Number(b.type === "null")) : [{}];
}

export const choices = (schema: Schema) => ("const" in schema ? [schema.const] : list(schema.enum));

export function fits(schema: Schema, value: unknown): boolean {
  if (choices(schema).length) return choices(schema).some((choice) => JSON.stringify(choice) === JSON.stringify(value));
  if (schema.type === "object" && isRecord(value)) {
    const isAtOdds = ([key, field]: [string, unknown]) =>
      key in value && choices(record(field)).length > 0 && !fits(record(field), value[key]);
    return (
      list(schema.required).every((key) => text(key) in value) &&
      !Object.entries(record(schema.properties)).some(isAtOdds)
    );
  }
  if (isExact(value)) return !schema.type || schema.type === "integer" || schema.type === "number";
  const type = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  return !schema.type || schema.type === type || (schema.type === "integer" && Number.isInteger(value));
}

export function nameOf(schema: Schema): string {
  const tag = Object.values(record(schema.properties))
    .map(record)
    .find((field) => "const" in field);
  const fields = Object.keys(record(schema.properties)).slice(0, 3).join(", ");
  return text(
    tag?.const ??
      (schema.type === "object" ? (schema.title ?? (fields ? `{ ${fields} }` : undefined)) : undefined) ??
      schema.type ??
      (schema.enum ? "choice" : "JSON"),
  );
}

/** What a required value is before anybody has touched it. */
export function start(schema: Schema, root: Schema, depth = 0): unknown {
  if (schema.default !== undefined && fits(schema, schema.default)) return schema.default;
  if (choices(schema).length) return choices(schema)[0];
  if (schema.type === "object") {
    const fields = depth < 4 ? list(schema.required).map(text) : [];
    const first = (key: string) => start(variants(record(schema.properties)[key], root)[0] ?? {}, root, depth + 1);
    return Object.fromEntries(fields.map((key) => [key, first(key)]));
  }
  return new Map<unknown, unknown>([
    ["array", []],
    ["boolean", false],
    ["null", null],
  ]).get(schema.type);
}
