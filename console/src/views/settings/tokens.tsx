import { useInfiniteQuery } from "@tanstack/react-query";
import { api, type Api } from "../../api/client";
import { cursorPagesQuery } from "../../api/queries";
import { time } from "../../format";
import { Action, Form, Input, Select, ShownOnce } from "../../ui/controls";
import { Card, Empty, Loaded } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { Table } from "../../ui/table";

const ROLES: [Api["Role"], string][] = [
  ["viewer", "viewer: reads"],
  ["editor", "editor: calls, edits and runs"],
  ["admin", "admin: also manages settings"],
  ["assistant", "assistant: only uses the gateway"],
  ["reporter", "reporter: only reports health"],
  ["operator", "operator: all, in every workspace"],
];

async function create(field: (name: string) => string) {
  const { token } = await api("POST /api/tokens", {}, { name: field("name"), role: field("role") as Api["Role"] });
  return token && <ShownOnce what="token" value={token} />;
}

export function Tokens() {
  const tokens = useInfiniteQuery(cursorPagesQuery("GET /api/tokens", {}));
  return (
    <>
      <Card title="Create a token">
        <Form submit="Create token" needs="admin" resets onSubmit={create}>
          <Input label="Name" name="name" required placeholder="ci" />
          <Select label="Role" name="role" options={ROLES} />
        </Form>
      </Card>
      <Card title="Tokens">
        <Loaded of={tokens}>
          {({ data }) => (
            <Table
              rows={data}
              id={(token) => token.id}
              empty={<Empty title="No tokens yet">Create one for CI, an assistant or a colleague.</Empty>}
              columns={{
                Token: ({ name }) => name,
                Role: ({ role }) => role,
                Created: ({ createdAt }) => time(createdAt),
                Actions: ({ id, name, revokedAt }) =>
                  revokedAt ? (
                    `Revoked ${time(revokedAt)}`
                  ) : (
                    <Action confirm={`Revoke ${name}?`} run={() => api("DELETE /api/tokens/{id}", { id })}>
                      Revoke
                    </Action>
                  ),
              }}
            />
          )}
        </Loaded>
        <Pagination query={tokens} />
      </Card>
    </>
  );
}
