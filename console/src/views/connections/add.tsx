import { useState } from "react";
import { api, type Api } from "../../api/client";
import { count } from "../../format";
import { href, navigate } from "../../router";
import { Choice, Form, Input, TextArea } from "../../ui/controls";
import { Card } from "../../ui/page";

const WAYS = ["URL", "Command", "npm", "Client config"] as const;

/** Version 0 as the base keeps it from replacing a connector of the same name. */
const create = (name: string, definition: Api["Definition"]) =>
  api("PUT /api/connectors/{name}", { name, base_version: 0 }, definition);

async function addOne(field: (name: string) => string) {
  const [name, Authorization] = [field("name"), field("authorization")];
  const source = Object.fromEntries(["url", "command", "npm"].filter(field).map((key) => [key, field(key)]));
  await create(name, { ...source, headers: Authorization ? { Authorization } : undefined });
  navigate(href(["connections", name]));
}

async function addFromConfig(field: (name: string) => string) {
  const { connectors, skipped } = await api("POST /api/client-config", {}, { text: field("text") });
  const failures = skipped.map(({ name, message }) => `\`${name}\` was not added: ${message}.`);
  let added = 0;
  for (const { name, definition } of connectors) {
    await create(name, definition).then(
      () => added++,
      (error: Error) => failures.push(`\`${name}\` was not added: ${error.message}.`),
    );
  }
  const summary = `Added ${count(added, "connector")}.`;
  // An error keeps the text in the form, where it can be corrected.
  if (failures.length > 0) throw new Error([summary, ...failures].join(" "));
  return summary;
}

export function AddConnector() {
  const [way, setWay] = useState<(typeof WAYS)[number]>("URL");
  return (
    <Card title="Add a connector" actions={<Choice of={WAYS} value={way} onChange={setWay} />}>
      {way === "Client config" ? (
        <Form key={way} submit="Add its servers" resets onSubmit={addFromConfig}>
          <TextArea
            label="Config"
            name="text"
            required
            rows={8}
            placeholder='{ "mcpServers": { … } }'
            hint="From Claude, Codex, Cursor, Gemini CLI, VS Code, Windsurf or Zed. Credentials in it become secrets."
          />
        </Form>
      ) : (
        <Form key="one" submit="Add connector" onSubmit={addOne}>
          <Input label="Name" name="name" required placeholder="shop" />
          {way === "URL" && <Input label="URL" name="url" required placeholder="https://shop.example.com/mcp" />}
          {way === "URL" && (
            <Input
              label="Authorization header"
              name="authorization"
              type="password"
              hint="Optional. It is kept as a secret."
            />
          )}
          {way === "Command" && (
            <Input
              label="Command"
              name="command"
              required
              placeholder="npx -y @modelcontextprotocol/server-everything"
              hint="For operators, on a server with --allow-commands."
            />
          )}
          {way === "npm" && <Input label="Package" name="npm" required placeholder="@scope/tools@1.2.0" />}
        </Form>
      )}
    </Card>
  );
}
