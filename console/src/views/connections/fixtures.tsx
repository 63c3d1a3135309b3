import { useState } from "react";
import { api, type Api } from "../../api/client";
import type { Schema } from "../../form/schema";
import { SchemaForm } from "../../form/schema-form";
import { asRecord } from "../../format";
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
      expect_error: { anyOf: [{ type: "boolean" }, string()] },
      test: { ...string("A Chai script."), contentMediaType: "text/javascript" },
    },
    { title: kind, required: [kind] },
  );

/** The keys that most fixtures have. Others are kept as they are, and can be edited as JSON. */
const FIXTURES_SCHEMA = object({
  calls: {
    type: "array",
    items: { anyOf: ["tool", "prompt", "resource"].map(call) },
    description: "Calls with their expected results.",
  },
  identity: object(
    { subject: string() },
    { description: "The subject for which the identity provider must issue a token." },
  ),
  widgets: object(
    { sign_in_form: { anyOf: [{ type: "boolean" }, { type: "object" }] } },
    { description: "Whether a visitor is shown a sign-in form." },
  ),
  channel: object(
    { chat_id: string(), echo: string(), send: string() },
    { required: ["chat_id", "echo"], description: "Whether a message to the sandbox chat gets a reply." },
  ),
});

export function Fixtures({ connector }: { connector: Api["Connector"] }) {
  const { name, definition, activeVersion, latestVersion } = connector;
  const [edit, setEdit] = useState<{ value: unknown; savedAs?: number }>();
  // A saved edit is shown until the connector has been refetched. After that, the server's version is shown.
  const value = edit && latestVersion < (edit.savedAs ?? Infinity) ? edit.value : (definition.fixtures ?? {});
  async function save() {
    const saved = await api(
      "PUT /api/connectors/{name}/fixtures",
      { name, draft: activeVersion == null },
      asRecord(value),
    );
    setEdit((current) => (current && current === edit ? { ...current, savedAs: saved.version } : current));
    return `Saved as version ${saved.version}.`;
  }
  return (
    <Card
      title="Fixtures"
      description="Calls and their expected results. The quickest way to add one is to save a call in the workbench."
    >
      <Form submitLabel="Save fixtures" onSubmit={save}>
        <SchemaForm label="Checks" schema={FIXTURES_SCHEMA} value={value} onChange={(value) => setEdit({ value })} />
      </Form>
    </Card>
  );
}
