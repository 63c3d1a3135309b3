import { useState } from "react";
import { api, ApiError, type Api } from "../../api/client";
import { pluralize } from "../../format";
import { href, navigate } from "../../router";
import { Form, Input, SegmentedControl, TextArea } from "../../ui/controls";
import { Card } from "../../ui/page";

const METHODS = ["URL", "Command", "npm", "Client config"] as const;

/** With `base_version: 0` the server refuses to overwrite a connector that has the same name. */
const create = (name: string, definition: Api["Definition"]) =>
  api("PUT /api/connectors/{name}", { name, base_version: 0 }, definition);

async function addOne(field: (name: string) => string) {
  const name = field("name");
  const Authorization = field("authorization");
  const source = Object.fromEntries(["url", "command", "npm"].filter(field).map((key) => [key, field(key)]));
  await create(name, { ...source, headers: Authorization ? { Authorization } : undefined });
  navigate(href(["connections", name]));
}

async function addFromConfig(field: (name: string) => string) {
  const { connectors, skipped } = await api("POST /api/client-config", {}, { text: field("text") });
  const failures = [...skipped];
  let added = 0;
  for (const { name, definition } of connectors) {
    try {
      await create(name, definition);
      added++;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      failures.push({ name, message: error.message, fix: error.fix });
    }
  }
  const summary = `Added ${pluralize(added, "connector")}.`;
  if (failures.length === 0) return summary;
  const details = failures.map(({ name, message, fix }) => ({ message: `\`${name}\` was not added: ${message}`, fix }));
  // An error keeps the text in the form, where it can be corrected.
  throw new ApiError({ message: summary, details: [{ message: summary }, ...details] });
}

export function AddConnector() {
  const [method, setMethod] = useState<(typeof METHODS)[number]>("URL");
  return (
    <Card title="Add a connector" actions={<SegmentedControl options={METHODS} value={method} onChange={setMethod} />}>
      {method === "Client config" ? (
        <Form key={method} submitLabel="Add servers" resetOnSuccess onSubmit={addFromConfig}>
          <TextArea
            label="Config"
            name="text"
            required
            rows={8}
            placeholder='{ "mcpServers": { … } }'
            hint="From Claude, Codex, Cursor, Gemini CLI, VS Code, Windsurf or Zed. Credentials in the config are stored as secrets."
          />
        </Form>
      ) : (
        <Form key="one" submitLabel="Add connector" onSubmit={addOne}>
          <Input label="Name" name="name" required placeholder="shop" />
          {method === "URL" && <Input label="URL" name="url" required placeholder="https://shop.example.com/mcp" />}
          {method === "URL" && (
            <Input
              label="Authorization header"
              name="authorization"
              type="password"
              hint="Optional. It is stored as a secret."
            />
          )}
          {method === "Command" && (
            <Input
              label="Command"
              name="command"
              required
              placeholder="npx -y @modelcontextprotocol/server-everything"
              hint="Requires the operator role, and a server started with --allow-commands."
            />
          )}
          {method === "npm" && <Input label="Package" name="npm" required placeholder="@scope/tools@1.2.0" />}
        </Form>
      )}
    </Card>
  );
}
