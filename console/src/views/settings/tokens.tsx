import { useInfiniteQuery } from "@tanstack/react-query";
import { api, type Api } from "../../api/client";
import { cursorPagesQuery } from "../../api/queries";
import { formatTime } from "../../format";
import { ActionButton, Form, Input, OneTimeSecret, Select } from "../../ui/controls";
import { Card, EmptyState, QueryResult } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { Table } from "../../ui/table";

const ROLES: [Api["Role"], string][] = [
  ["viewer", "viewer: read-only access"],
  ["editor", "editor: can call, edit and run"],
  ["admin", "admin: can also manage settings"],
  ["assistant", "assistant: can only use the gateway"],
  ["reporter", "reporter: can only report health"],
  ["operator", "operator: full access to every workspace"],
];

async function create(field: (name: string) => string) {
  const { token } = await api("POST /api/tokens", {}, { name: field("name"), role: field("role") as Api["Role"] });
  return token && <OneTimeSecret label="token" value={token} />;
}

export function Tokens() {
  const tokens = useInfiniteQuery(cursorPagesQuery("GET /api/tokens", {}));
  return (
    <>
      <Card title="Create a token">
        <Form submitLabel="Create token" requiredRole="admin" resetOnSuccess onSubmit={create}>
          <Input label="Name" name="name" required placeholder="ci" />
          <Select label="Role" name="role" options={ROLES} />
        </Form>
      </Card>
      <Card title="Tokens">
        <QueryResult query={tokens}>
          {({ data }) => (
            <Table
              rows={data}
              rowKey={(token) => token.id}
              empty={<EmptyState title="No tokens yet">Create one for CI, an assistant or a colleague.</EmptyState>}
              columns={{
                Token: ({ name }) => name,
                Role: ({ role }) => role,
                Created: ({ createdAt }) => formatTime(createdAt),
                Actions: ({ id, name, revokedAt }) =>
                  revokedAt ? (
                    `Revoked ${formatTime(revokedAt)}`
                  ) : (
                    <ActionButton confirm={`Revoke ${name}?`} action={() => api("DELETE /api/tokens/{id}", { id })}>
                      Revoke
                    </ActionButton>
                  ),
              }}
            />
          )}
        </QueryResult>
        <Pagination query={tokens} />
      </Card>
    </>
  );
}
