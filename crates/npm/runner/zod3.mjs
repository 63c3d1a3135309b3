// Zod 3 has no JSON Schema of its own. This gives that of a schema's input.

/** @type {Record<string, string>} */
const FORMATS = { email: "email", url: "uri", uuid: "uuid", datetime: "date-time", date: "date", time: "time", duration: "duration" };

/** @param {Zod3} schema @param {Zod3Definition[]} above @returns {Record<string, unknown>} */
export function fromZod3({ _def: definition }, above) {
  if (above.includes(definition) || above.length > 24) return {};
  const converted = convert(definition, (inner) => fromZod3(inner, [...above, definition]));
  return definition.description ? { ...converted, description: definition.description } : converted;
}

/** @param {Zod3Definition} definition @param {(inner: Zod3) => Record<string, unknown>} inner @returns {Record<string, unknown>} */
function convert(definition, inner) {
  switch (definition.typeName) {
    case "ZodString":
      return Object.assign({ type: "string" }, ...definition.checks.map(stringRule));
    case "ZodNumber":
      return Object.assign({ type: "number" }, ...definition.checks.map(numberRule));
    case "ZodBigInt":
      return { type: "integer" };
    case "ZodBoolean":
      return { type: "boolean" };
    case "ZodNull":
      return { type: "null" };
    case "ZodDate":
      return { type: "string", format: "date-time" };
    case "ZodLiteral":
      return { const: definition.value };
    case "ZodEnum":
      return { type: "string", enum: definition.values };
    case "ZodNativeEnum": {
      // A numeric enum also maps each number back to its name.
      const { values } = definition;
      return { enum: Object.values(values).filter((value) => typeof values[value] !== "number") };
    }
    case "ZodArray": {
      const { exactLength, minLength, maxLength } = definition;
      const [minItems, maxItems] = [(exactLength ?? minLength)?.value, (exactLength ?? maxLength)?.value];
      return { type: "array", items: inner(definition.type), minItems, maxItems };
    }
    case "ZodTuple": {
      const items = definition.rest ? inner(definition.rest) : false;
      return { type: "array", prefixItems: definition.items.map(inner), items, minItems: definition.items.length };
    }
    case "ZodObject": {
      const fields = Object.entries(definition.shape());
      const isOpen = definition.catchall._def.typeName !== "ZodNever";
      return {
        type: "object",
        properties: Object.fromEntries(fields.map(([name, field]) => [name, inner(field)])),
        required: fields.filter(([, field]) => !isOptional(field)).map(([name]) => name),
        additionalProperties: isOpen ? inner(definition.catchall) : definition.unknownKeys === "strict" ? false : undefined,
      };
    }
    case "ZodRecord":
      return { type: "object", additionalProperties: inner(definition.valueType) };
    case "ZodUnion":
    case "ZodDiscriminatedUnion":
      return { anyOf: [...definition.options.values()].map(inner) };
    case "ZodIntersection":
      return { allOf: [inner(definition.left), inner(definition.right)] };
    case "ZodNullable":
      return { anyOf: [inner(definition.innerType), { type: "null" }] };
    case "ZodDefault":
      return { ...inner(definition.innerType), default: definition.defaultValue() };
    case "ZodOptional":
    case "ZodCatch":
    case "ZodReadonly":
      return inner(definition.innerType);
    case "ZodEffects":
      return inner(definition.schema);
    case "ZodBranded":
      return inner(definition.type);
    case "ZodPipeline":
      return inner(definition.in);
    case "ZodLazy":
      return inner(definition.getter());
    default:
      return {};
  }
}

/** Zod finds out by parsing nothing, which runs the author's refinements. @param {Zod3} field */
function isOptional(field) {
  try {
    return field.isOptional?.() ?? false;
  } catch {
    return false;
  }
}

/** @param {Zod3Check} check */
function stringRule({ kind, value, regex, version }) {
  const literal = String(value).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  /** @type {Record<string, object>} */
  const rules = {
    min: { minLength: value },
    max: { maxLength: value },
    length: { minLength: value, maxLength: value },
    regex: regex?.ignoreCase ? {} : { pattern: regex?.source },
    startsWith: { pattern: `^${literal}` },
    endsWith: { pattern: `${literal}$` },
    includes: { pattern: literal },
    ip: { format: version === "v6" ? "ipv6" : "ipv4" },
  };
  return kind in FORMATS ? { format: FORMATS[kind] } : rules[kind];
}

/** @param {Zod3Check} check */
function numberRule({ kind, value, inclusive }) {
  /** @type {Record<string, object>} */
  const rules = {
    int: { type: "integer" },
    min: { [inclusive ? "minimum" : "exclusiveMinimum"]: value },
    max: { [inclusive ? "maximum" : "exclusiveMaximum"]: value },
    multipleOf: { multipleOf: value },
  };
  return rules[kind];
}
