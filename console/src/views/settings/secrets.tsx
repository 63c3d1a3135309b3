import { useInfiniteQuery } from "@tanstack/react-query";
import { api } from "../../api/client";
import { cursorPagesQuery } from "../../api/queries";
import { commaList, time } from "../../format";
import { Action, Form, Input } from "../../ui/controls";
import { Card, Empty, Loaded } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { Table } from "../../ui/table";

async function save(field: (name: string) => string) {
  const limit = (key: string) => (field(key) ? commaList(field(key)) : undefined);
  await api(
    "PUT /api/secrets/{name}",
    { name: field("name") },
    { value: field("value"), connectors: limit("connectors"), hosts: limit("hosts") },
  );
  return "Saved.";
}

export function Secrets() {
  const secrets = useInfiniteQuery(cursorPagesQuery("GET /api/secrets", {}));
  return (
    <>
      <Card
        title="Set a secret"
        about="A connector uses it as ${NAME}. Its value is never shown again. It goes only to its hosts, or where an admin allows it on a connector's page."
      >
        <Form submit="Save secret" needs="admin" resets onSubmit={save}>
          <Input label="Name" name="name" required placeholder="SHOP_API_KEY" />
          <Input label="Value" name="value" type="password" required />
          <Input label="Only for connectors" name="connectors" placeholder="Optional" />
          <Input label="Only to hosts" name="hosts" placeholder="Optional" />
        </Form>
      </Card>
      <Card title="Secrets">
        <Loaded of={secrets}>
          {({ data }) => (
            <Table
              rows={data}
              id={(secret) => secret.name}
              empty={<Empty title="No secrets yet">Set one above when a connector needs a key.</Empty>}
              columns={{
                Secret: ({ name }) => <code>{name}</code>,
                Connectors: ({ connectors }) => connectors?.join(", ") ?? "All",
                Hosts: ({ hosts }) => hosts?.join(", ") ?? "All",
                Changed: ({ updatedAt }) => time(updatedAt),
                Actions: ({ name }) => (
                  <Action confirm={`Delete ${name}?`} run={() => api("DELETE /api/secrets/{name}", { name })}>
                    Delete
                  </Action>
                ),
              }}
            />
          )}
        </Loaded>
        <Pagination query={secrets} />
      </Card>
    </>
  );
}
