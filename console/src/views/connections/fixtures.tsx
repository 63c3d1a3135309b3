import { useState } from "react";
import { api, type Api } from "../../api/client";
import type { Schema } from "../../form/schema";
import { SchemaForm } from "../../form/schema-form";
import { record } from "../../format";
import { Form } from "../../ui/controls";
import { Card } from "../../ui/page";

const string = (description?: string) => ({ type: "string", description });
const object = (properties: Schema, rest?: Schema) => ({ type: "object", properties, ...rest });

const call = (kind: string) =>
  object(
    {
      [kind]: string(),
      label: string(),
      args: { type: "object" },
      expect: object({
        contains: { anyOf: [string(), { type: "array", items: string() }] },
        equals: {},
        min_items: { type: "integer" },
      }),
    },
    { title: kind, required: [kind] },
  );

/** The keys that most fixtures have. Others are kept as they are, and can be edited as JSON. */
const COMMON_KEYS = object({
  calls: {
    type: "array",
    items: { anyOf: ["tool", "prompt", "resource"].map(call) },
    description: "Calls whose answers are known.",
  },
  identity: object({ subject: string() }, { description: "The subject that the provider must mint a token for." }),
  widgets: object(
    { sign_in_form: { anyOf: [{ type: "boolean" }, { type: "object" }] } },
    { description: "Whether a visitor is shown a sign-in form." },
  ),
});

export function Fixtures({ connector: { name, definition, activeVersion } }: { connector: Api["Connector"] }) {
  const [edit, setEdit] = useState<{ value: unknown }>();
  const value = edit ? edit.value : (definition.fixtures ?? {});
  async function save() {
    const saved = await api(
      "PUT /api/connectors/{name}/fixtures",
      { name, draft: activeVersion == null },
      record(value),
    );
    return `Saved as version ${saved.version}.`;
  }
  return (
    <Card
      title="Fixtures"
      about="What a right answer looks like. The quickest way to one is to save a call in the workbench."
    >
      <Form submit="Save fixtures" onSubmit={save}>
        <SchemaForm label="Checks" schema={COMMON_KEYS} value={value} onChange={(value) => setEdit({ value })} />
      </Form>
    </Card>
  );
}
