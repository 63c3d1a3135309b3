import { useQuery } from "@tanstack/react-query";
import { api } from "../../api/client";
import { useHasRole } from "../../api/identity";
import { apiQuery } from "../../api/queries";
import { formatTime, pluralize } from "../../format";
import { href } from "../../router";
import { Checkbox, Form, Input } from "../../ui/controls";
import { Card, QueryResult } from "../../ui/page";
import { Table } from "../../ui/table";

async function save(field: (name: string) => string) {
  await api(
    "PUT /api/settings",
    {},
    { retention_days: Number(field("days")), public_health: Boolean(field("public")) },
  );
  return "Saved.";
}

export function Workspace() {
  const settings = useQuery(apiQuery("GET /api/settings", {}));
  return (
    <>
      <Card title="This workspace">
        <QueryResult query={settings}>
          {({ retentionDays, publicHealth }) => (
            <Form submitLabel="Save" requiredRole="admin" onSubmit={save}>
              <Input
                label="Retention in days"
                hint="Applies to logs, runs and health history."
                name="days"
                type="number"
                min={1}
                required
                defaultValue={retentionDays}
              />
              <Checkbox
                label="Make tool health public, including redacted error messages"
                name="public"
                defaultChecked={publicHealth}
              />
            </Form>
          )}
        </QueryResult>
      </Card>
      {useHasRole("operator") && <AllWorkspaces />}
    </>
  );
}

function AllWorkspaces() {
  const workspaces = useQuery(apiQuery("GET /api/workspaces", { limit: 1000 }));
  return (
    <Card title="All workspaces">
      <Table
        rows={workspaces.data?.data ?? []}
        rowKey={(workspace) => workspace.name}
        columns={{
          // A full page load, so that no data cached for this workspace is shown in the other one.
          Workspace: ({ name }) => <a href={href([], { workspace: name })}>{name}</a>,
          Retention: ({ retentionDays }) => pluralize(retentionDays, "day"),
          Created: ({ createdAt }) => formatTime(createdAt),
        }}
      />
      <Form
        submitLabel="Create workspace"
        resetOnSuccess
        onSubmit={async (field) => `Created ${(await api("POST /api/workspaces", {}, { name: field("name") })).name}.`}
      >
        <Input label="Name" name="name" required />
      </Form>
    </Card>
  );
}
