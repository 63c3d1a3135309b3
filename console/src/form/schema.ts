import { asArray, asRecord, asText, isRecord } from "../format";
import { isRawJson } from "../json";

export type Schema = Record<string, unknown>;

/** A recursive schema would otherwise expand forever. */
const MAX_EXPANSIONS = 200;

function resolveRef(reference: string, root: Schema): unknown {
  if (!reference.startsWith("#")) return {};
  const keys = reference
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("%20", " ").replaceAll("~1", "/").replaceAll("~0", "~"));
  return keys.reduce<unknown>((node, key) => (Array.isArray(node) ? node[Number(key)] : asRecord(node)[key]), root);
}

function merge(base: Schema, override: Schema): Schema {
  const merged = { ...base, ...override };
  if (base.properties && override.properties)
    merged.properties = { ...asRecord(base.properties), ...asRecord(override.properties) };
  if (base.required && override.required) merged.required = [...asArray(base.required), ...asArray(override.required)];
  return merged;
}

/** The alternatives that a schema allows, each with one type and no `$ref`, `allOf`, `anyOf` or `oneOf`. Null comes last. */
export function variantsOf(schema: unknown, root: Schema): Schema[] {
  let expansions = 0;
  function expand(node: Schema): Schema[] {
    if (++expansions > MAX_EXPANSIONS) return [];
    const { $ref, ...withoutRef } = node;
    if (typeof $ref === "string") return expand(merge(asRecord(resolveRef($ref, root)), withoutRef));
    const { allOf, anyOf, oneOf, nullable, ...own } = node;
    const [first, ...others] = asArray(allOf);
    if (first) return expand(asRecord(first)).flatMap((part) => expand(merge(part, { ...node, allOf: others })));
    const branches = asArray(anyOf ?? oneOf);
    const types = Array.isArray(own.type) && !own.enum ? own.type : [own.type];
    const found = branches.length
      ? branches.flatMap((branch) => expand(merge(own, asRecord(branch))))
      : types.map((type) => ({ ...own, type: type ?? (own.properties ? "object" : own.items ? "array" : undefined) }));
    return nullable === true ? [...found, { type: "null" }] : found;
  }
  const all = expand(asRecord(schema));
  if (all.length > 1 && all.every((variant) => "const" in variant))
    return [{ ...asRecord(schema), enum: all.map((variant) => variant.const) }];
  return all.length ? all.toSorted((a, b) => Number(a.type === "null") - Number(b.type === "null")) : [{}];
}

export const allowedValues = (schema: Schema) => ("const" in schema ? [schema.const] : asArray(schema.enum));

export function matches(schema: Schema, value: unknown): boolean {
  if (allowedValues(schema).length)
    return allowedValues(schema).some((choice) => JSON.stringify(choice) === JSON.stringify(value));
  if (schema.type === "object" && isRecord(value)) {
    const conflicts = ([key, field]: [string, unknown]) =>
      key in value && allowedValues(asRecord(field)).length > 0 && !matches(asRecord(field), value[key]);
    return (
      asArray(schema.required).every((key) => asText(key) in value) &&
      !Object.entries(asRecord(schema.properties)).some(conflicts)
    );
  }
  if (isRawJson(value)) return !schema.type || schema.type === "integer" || schema.type === "number";
  const type = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  return !schema.type || schema.type === type || (schema.type === "integer" && Number.isInteger(value));
}

export function variantLabel(schema: Schema): string {
  const tag = Object.values(asRecord(schema.properties))
    .map(asRecord)
    .find((field) => "const" in field);
  const fields = Object.keys(asRecord(schema.properties)).slice(0, 3).join(", ");
  return asText(
    tag?.const ??
      (schema.type === "object" ? (schema.title ?? (fields ? `{ ${fields} }` : undefined)) : undefined) ??
      schema.type ??
      (schema.enum ? "choice" : "JSON"),
  );
}

/** The value that a required field has before it is edited. */
export function initialValue(schema: Schema, root: Schema, depth = 0): unknown {
  if (schema.default !== undefined && matches(schema, schema.default)) return schema.default;
  if (allowedValues(schema).length) return allowedValues(schema)[0];
  if (schema.type === "object") {
    const fields = depth < 4 ? asArray(schema.required).map(asText) : [];
    const first = (key: string) =>
      initialValue(variantsOf(asRecord(schema.properties)[key], root)[0] ?? {}, root, depth + 1);
    return Object.fromEntries(fields.map((key) => [key, first(key)]));
  }
  return new Map<unknown, unknown>([
    ["array", []],
    ["boolean", false],
    ["null", null],
  ]).get(schema.type);
}
