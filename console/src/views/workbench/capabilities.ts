import type { Api } from "../../api/client";
import type { Schema } from "../../form/schema";
import { list, record, text } from "../../format";
import { readJson } from "../../json";

export interface Capability {
  kind: Api["Kind"];
  /** A resource's is its URI, or its template. */
  name: string;
  description: string;
  schema: Schema;
}

const PLACEHOLDER = /{(\+?)(\w+)}/g;

function strings(fields: Record<string, unknown>[]): Schema {
  return {
    type: "object",
    properties: Object.fromEntries(
      fields.map(({ name, description }) => [text(name), { type: "string", description }]),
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
    items
      .map(record)
      .map((item) => ({ kind, name: text(item[key]), description: text(item.description), schema: schemaOf(item) }));
  const placeholders = (template: unknown) =>
    [...text(template).matchAll(PLACEHOLDER)].map(([, , name]) => ({ name, required: true }));
  return [
    ...read("tool", tools, "name", (tool) => record(tool.inputSchema)),
    ...read("prompt", prompts, "name", (prompt) => strings(list(prompt.arguments).map(record))),
    ...read("resource", resources, "uri", () => ({})),
    ...read("resource", resourceTemplates, "uriTemplate", (template) => strings(placeholders(template.uriTemplate))),
  ];
}

/** A call, in the keys that both a fixture and the API have. */
export interface Call {
  tool?: string;
  prompt?: string;
  resource?: string;
  args?: Record<string, unknown>;
  respond?: Record<string, unknown>[];
}

export interface Made {
  call: Call;
  called: Api["Called"];
}

export function callOf({ kind, name }: Capability, values: unknown): Call {
  // Through JSON, to drop the fields that were emptied.
  const args = record(readJson(JSON.stringify(values ?? {})));
  if (kind !== "resource") return { [kind]: name, args };
  // Other kinds of RFC 6570 expression are left out, as they are when their variables have no value.
  const fill = (_: string, keepsReserved: string, key: string) =>
    (keepsReserved ? encodeURI : encodeURIComponent)(text(args[key]));
  return { resource: name.replace(PLACEHOLDER, fill).replace(/{[?&#/;.][^}]*}/g, "") };
}
