import { useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Api } from "../../api/client";
import { cursorPagesQuery } from "../../api/queries";
import { formatTime, splitList } from "../../format";
import { ActionButton, Button, Checkbox, Form, Input } from "../../ui/controls";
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

function Limits({ secret: { name, connectors, hosts }, onSaved }: { secret: Api["Secret"]; onSaved(): void }) {
  async function save(field: (name: string) => string) {
    // An empty list allows nothing, and is not the same as no limit.
    const limit = (key: string) => (field(`any ${key}`) ? null : splitList(field(key)));
    await api("PUT /api/secrets/{name}", { name }, { connectors: limit("connectors"), hosts: limit("hosts") });
    onSaved();
  }
  return (
    <div className="item" role="group" aria-label={`Limits of ${name}`}>
      <h3>Limits of {name}</h3>
      <Form submitLabel="Save limits" requiredRole="admin" onSubmit={save}>
        <LimitField name="connectors" noun="connector" allowed={connectors} />
        <LimitField name="hosts" noun="host" allowed={hosts} />
      </Form>
    </div>
  );
}

function LimitField({ name, noun, allowed }: { name: string; noun: string; allowed?: string[] | null }) {
  const [isAny, setAny] = useState(allowed == null);
  return (
    <div className="stack">
      <Checkbox
        label={`Any ${noun}`}
        name={`any ${name}`}
        checked={isAny}
        onChange={({ target }) => setAny(target.checked)}
      />
      {!isAny && <Input label={`Only these ${name}`} name={name} defaultValue={allowed?.join(", ")} />}
    </div>
  );
}

export function Secrets() {
  const [selected, setSelected] = useState<Api["Secret"]>();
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
                Actions: (secret) => (
                  <div className="row">
                    <Button onClick={() => setSelected(secret)}>Change limits</Button>
                    <ActionButton
                      confirm={`Delete ${secret.name}?`}
                      action={() => api("DELETE /api/secrets/{name}", { name: secret.name })}
                    >
                      Delete
                    </ActionButton>
                  </div>
                ),
              }}
            />
          )}
        </QueryResult>
        <Pagination query={secrets} />
        {selected && <Limits key={selected.name} secret={selected} onSaved={() => setSelected(undefined)} />}
      </Card>
    </>
  );
}
