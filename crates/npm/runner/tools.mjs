// What a tool is, and how one is got out of a factory or a class.

/** @param {unknown} value @returns {value is Tool} */
export function isTool(value) {
  try {
    const { execute, invoke, description } = Object(value);
    const hasSchema = Boolean(schemaOf(Object(value)));
    if (typeof execute === "function") return typeof description === "string" || hasSchema;
    return typeof invoke === "function" && typeof description === "string" && hasSchema;
  } catch {
    return false;
  }
}

/** @param {Tool} tool @returns {Schema | undefined} */
export function schemaOf(tool) {
  const schema = tool.inputSchema ?? tool.parameters ?? tool.schema ?? tool.input_schema;
  // The AI SDK's lazy schemas are functions. So are ArkType's, which are not to be called.
  if (typeof schema === "function" && !("~standard" in schema)) return schema();
  return /** @type {Schema | undefined} */ (schema);
}

/** The tools in a list, a record or a toolkit, by name. @param {unknown} value @returns {Promise<Map<string, Tool>>} */
export async function membersOf(value) {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return new Map();
  const { getTools, tools } = Object(value);
  const holder = typeof getTools === "function" ? await getTools.call(value) : Array.isArray(tools) ? tools : value;
  const found = Object.entries(Object(holder)).filter(([, member]) => isTool(member));
  return new Map(found.map(([key, tool]) => [Array.isArray(holder) ? String(tool.name ?? tool.id ?? key) : key, tool]));
}

/** @param {Function} factory */
export const isToolClass = ({ prototype }) => Boolean(prototype) && ("execute" in prototype || "invoke" in prototype);

/** @param {Function} factory @param {unknown[]} values @returns {Promise<unknown>} */
export async function make(factory, values) {
  const isClass = isToolClass(factory) || /^class\b/.test(Function.prototype.toString.call(factory));
  return isClass ? Reflect.construct(factory, values) : Reflect.apply(factory, undefined, values);
}

/** The arguments to try a factory with, in order. @param {[string, string][]} env @returns {unknown[][]} */
export function waysFor(env) {
  const key = (env.find(([name]) => name.includes("API_KEY")) ?? env[0])?.[1];
  if (key === undefined) return [[], [{}]];
  const alone = [...new Set([key, env[0]?.[1]])].map((value) => [value]);
  return [[], [Object.fromEntries(env)], [{ apiKey: key }], [{ key }], ...alone];
}

/**
 * With no env, an empty object is only for a factory that tripped over having no options at all. One that asked for
 * a key would take the object for it.
 * @param {[string, string][]} env @param {unknown} thrown
 */
export const deservesNextWay = (env, thrown) => env.length > 0 || isAccident(thrown);

/** @param {unknown} thrown */
export const isAccident = (thrown) =>
  thrown instanceof TypeError && /Cannot (read|destructure|use 'in'|convert undefined)|not iterable/.test(thrown.message);
