import type { Api } from "../../api/client";
import type { Schema } from "../../form/schema";
import { asArray, asRecord, asText } from "../../format";
import { readJson } from "../../json";

export interface Capability {
  kind: Api["Kind"];
  /** For a resource, this is its URI or URI template. */
  name: string;
  description: string;
  schema: Schema;
}

const PLACEHOLDER = /{(\+?)(\w+)}/g;

function stringsSchema(fields: Record<string, unknown>[]): Schema {
  return {
    type: "object",
    properties: Object.fromEntries(
      fields.map(({ name, description }) => [asText(name), { type: "string", description }]),
    ),
    required: fields.filter((field) => field.required).map((field) => field.name),
  };
}

export function capabilitiesOf({ tools, prompts, resources, resourceTemplates }: Api["Capabilities"]): Capability[] {
  const read = (
    kind: Api["Kind"],
    items: unknown[],
    key: string,
    schemaOf: (item: Record<string, unknown>) => Schema,
  ) =>
    items.map(asRecord).map((item) => ({
      kind,
      name: asText(item[key]),
      description: asText(item.description),
      schema: schemaOf(item),
    }));
  const placeholders = (template: unknown) =>
    [...asText(template).matchAll(PLACEHOLDER)].map(([, , name]) => ({ name, required: true }));
  return [
    ...read("tool", tools, "name", (tool) => asRecord(tool.inputSchema)),
    ...read("prompt", prompts, "name", (prompt) => stringsSchema(asArray(prompt.arguments).map(asRecord))),
    ...read("resource", resources, "uri", () => ({})),
    ...read("resource", resourceTemplates, "uriTemplate", (template) =>
      stringsSchema(placeholders(template.uriTemplate)),
    ),
  ];
}

/** A call, with the keys that fixtures and the API have in common. */
export interface Call {
  tool?: string;
  prompt?: string;
  resource?: string;
  args?: Record<string, unknown>;
  respond?: Record<string, unknown>[];
}

export interface CompletedCall {
  call: Call;
  response: Api["Called"];
}

export function buildCall({ kind, name }: Capability, values: unknown): Call {
  // A JSON round trip removes the fields that were cleared.
  const args = asRecord(readJson(JSON.stringify(values ?? {})));
  if (kind !== "resource") return { [kind]: name, args };
  // Other kinds of RFC 6570 expression are left out, as they are when their variables have no value.
  const fill = (_: string, keepsReserved: string, key: string) =>
    (keepsReserved ? encodeURI : encodeURIComponent)(asText(args[key]));
  return { resource: name.replace(PLACEHOLDER, fill).replace(/{[?&#/;.][^}]*}/g, "") };
}
