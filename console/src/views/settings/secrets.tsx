import { useInfiniteQuery } from "@tanstack/react-query";
import { api } from "../../api/client";
import { cursorPagesQuery } from "../../api/queries";
import { formatTime, splitList } from "../../format";
import { ActionButton, Form, Input } from "../../ui/controls";
import { Card, EmptyState, QueryResult } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { Table } from "../../ui/table";

async function save(field: (name: string) => string) {
  const limit = (key: string) => (field(key) ? splitList(field(key)) : undefined);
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
        description="A connector uses it as ${NAME}. Its value is never shown again. It is sent only to its allowed hosts, or to a destination that an admin allows on the connector's page."
      >
        <Form submitLabel="Save secret" requiredRole="admin" resetOnSuccess onSubmit={save}>
          <Input label="Name" name="name" required placeholder="SHOP_API_KEY" />
          <Input label="Value" name="value" type="password" required />
          <Input label="Allowed connectors" name="connectors" placeholder="Optional" />
          <Input label="Allowed hosts" name="hosts" placeholder="Optional" />
        </Form>
      </Card>
      <Card title="Secrets">
        <QueryResult query={secrets}>
          {({ data }) => (
            <Table
              rows={data}
              rowKey={(secret) => secret.name}
              empty={<EmptyState title="No secrets yet">Set one above when a connector needs a key.</EmptyState>}
              columns={{
                Secret: ({ name }) => <code>{name}</code>,
                Connectors: ({ connectors }) => connectors?.join(", ") ?? "All",
                Hosts: ({ hosts }) => hosts?.join(", ") ?? "All",
                Changed: ({ updatedAt }) => formatTime(updatedAt),
                Actions: ({ name }) => (
                  <ActionButton confirm={`Delete ${name}?`} action={() => api("DELETE /api/secrets/{name}", { name })}>
                    Delete
                  </ActionButton>
                ),
              }}
            />
          )}
        </QueryResult>
        <Pagination query={secrets} />
      </Card>
    </>
  );
}
