// A tool's schema, of whatever library, as JSON Schema.

import { job } from "./channel.mjs";

const ZOD_OPTIONS = { io: "input", unrepresentable: "any" };

/** @param {Schema | undefined} schema @returns {Promise<object | undefined>} */
export async function jsonSchemaOf(schema) {
  const found = await convert(schema);
  // Through text, so that a schema which refers to itself fails here, and spoils no other tool's.
  return typeof found === "object" && found ? JSON.parse(JSON.stringify(found, bigIntAsNumber)) : undefined;
}

/** The bounds of `z.bigint()` are BigInts, which JSON cannot hold. @param {string} _key @param {unknown} value */
function bigIntAsNumber(_key, value) {
  return typeof value === "bigint" ? Number(value) : value;
}

/** @param {Schema | undefined} schema @returns {Promise<unknown>} */
async function convert(schema) {
  if (!schema) return { type: "object" };
  if (schema._zod) return schema.toJSONSchema?.(ZOD_OPTIONS) ?? (await zodCore()).toJSONSchema(schema, ZOD_OPTIONS);
  if (schema._def) return (await import("./zod3.mjs")).fromZod3(schema);
  if (schema.jsonSchema) return typeof schema.jsonSchema === "function" ? schema.jsonSchema() : schema.jsonSchema;
  if (schema["~standard"]) return schema["~standard"].jsonSchema?.input({ target: "draft-2020-12" });
  return schema;
}

/**
 * Before 4.2, and in Zod Mini, a schema cannot convert itself. It takes the package's own copy, which holds the descriptions.
 * @returns {Promise<{toJSONSchema(schema: Schema, options: object): unknown}>}
 */
function zodCore() {
  const require = process.getBuiltinModule("node:module").createRequire(import.meta.resolve(job.modules[0]?.specifier ?? ""));
  const manifest = process.getBuiltinModule("node:url").pathToFileURL(require.resolve("zod/package.json"));
  return import(new URL("v4/core/index.js", manifest).href);
}
