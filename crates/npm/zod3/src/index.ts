// Zod 3 has no JSON Schema of its own. The converter reads only `_def`, so it works on any package's copy of Zod.
import { ignoreOverride, zodToJsonSchema } from "zod-to-json-schema";
import type { ZodSchema } from "zod/v3";

/** A lazy schema can make a new object at each level, and so never repeat. */
const MAX_PATH_LENGTH = 48;

/** The schema of the input, with no `$ref`. Where a schema contains itself, any value is allowed. */
export function fromZod3(schema: ZodSchema): object {
  return zodToJsonSchema(schema, {
    $refStrategy: "none",
    pipeStrategy: "input",
    applyRegexFlags: true,
    // Only `strict()` refuses unknown keys. Zod's default removes them.
    removeAdditionalStrategy: "strict",
    allowedAdditionalProperties: undefined,
    // The converter's own answer to recursion prints a warning, which would read as the package's output.
    override(_definition, { currentPath }, seen) {
      const isInsideItself =
        seen !== undefined &&
        seen.path.length < currentPath.length &&
        seen.path.every((key, index) => currentPath[index] === key);
      return isInsideItself || currentPath.length > MAX_PATH_LENGTH ? {} : ignoreOverride;
    },
  });
}
