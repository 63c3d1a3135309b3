import { useState } from "react";
import { api, type Api } from "../../api/client";
import { href, navigate } from "../../router";
import { Form, Input, SegmentedControl } from "../../ui/controls";
import { Card } from "../../ui/page";
import { ImportConfig } from "./import-config";

const METHODS = ["URL", "Command", "npm", "Client config"] as const;

async function addOne(field: (name: string) => string) {
  const name = field("name");
  const Authorization = field("authorization");
  const source = Object.fromEntries(["url", "command", "npm"].filter(field).map((key) => [key, field(key)]));
  const definition: Api["Definition"] = { ...source, headers: Authorization ? { Authorization } : undefined };
  // With `base_version: 0` the server refuses to overwrite a connector that has the same name.
  await api("PUT /api/connectors/{name}", { name, base_version: 0 }, definition);
  navigate(href(["connections", name]));
}

export function AddConnector() {
  const [method, setMethod] = useState<(typeof METHODS)[number]>("URL");
  return (
    <Card title="Add a connector" actions={<SegmentedControl options={METHODS} value={method} onChange={setMethod} />}>
      {method === "Client config" ? (
        <ImportConfig />
      ) : (
        <Form key="one" submitLabel="Add connector" onSubmit={addOne}>
          <Input label="Name" name="name" required placeholder="shop" />
          {method === "URL" && <Input label="URL" name="url" required placeholder="https://shop.example.com/mcp" />}
          {method === "URL" && (
            <Input
              label="Authorization header"
              name="authorization"
              type="password"
              placeholder="Bearer TOKEN"
              hint="Optional. Most servers need the word Bearer before the token. It is stored as a secret."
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
