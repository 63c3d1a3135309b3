/** Resource templates, which follow RFC 6570. */

import { parseTemplate, type Template } from "url-template";
import type { Schema } from "../../form/schema";

const TEXT = { type: "string" };
const COMPOSITE = { anyOf: [TEXT, { type: "array", items: TEXT }, { type: "object" }] };

/** A field for each variable. One whose expression has a prefix, such as `?`, can be left out. */
export function templateSchema(template: string): Schema {
  const variables = [...template.matchAll(/{([+#./;?&]?)([^{}]+)}/g)].flatMap(([, operator, list = ""]) =>
    list.split(",").map((variable) => ({
      name: variable.replace(/\*$|:\d+$/, ""),
      schema: variable.endsWith("*") ? COMPOSITE : TEXT,
      isRequired: !operator || operator === "+",
    })),
  );
  return {
    type: "object",
    properties: Object.fromEntries(variables.map(({ name, schema }) => [name, schema])),
    required: variables.filter(({ isRequired }) => isRequired).map(({ name }) => name),
  };
}

export const expandTemplate = (template: string, values: Record<string, unknown>) =>
  parseTemplate(template).expand(values as Parameters<Template["expand"]>[0]);
