import { useQuery } from "@tanstack/react-query";
import { api } from "../../api/client";
import { useMay } from "../../api/identity";
import { apiQuery } from "../../api/queries";
import { count, time } from "../../format";
import { href } from "../../router";
import { Check, Form, Input } from "../../ui/controls";
import { Card, Loaded } from "../../ui/page";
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
        <Loaded of={settings}>
          {({ retentionDays, publicHealth }) => (
            <Form submit="Save" needs="admin" onSubmit={save}>
              <Input
                label="Retention in days"
                hint="Of logs, runs and health history."
                name="days"
                type="number"
                min={1}
                required
                defaultValue={retentionDays}
              />
              <Check
                label="Let anybody read its tools' health, with their redacted errors"
                name="public"
                defaultChecked={publicHealth}
              />
            </Form>
          )}
        </Loaded>
      </Card>
      {useMay("operator") && <AllWorkspaces />}
    </>
  );
}

function AllWorkspaces() {
  const workspaces = useQuery(apiQuery("GET /api/workspaces", { limit: 1000 }));
  return (
    <Card title="All workspaces">
      <Table
        rows={workspaces.data?.data ?? []}
        id={(workspace) => workspace.name}
        columns={{
          // A whole new page, so that nothing read in this workspace is shown in that one.
          Workspace: ({ name }) => <a href={href([], { workspace: name })}>{name}</a>,
          Retention: ({ retentionDays }) => count(retentionDays, "day"),
          Created: ({ createdAt }) => time(createdAt),
        }}
      />
      <Form
        submit="Create workspace"
        resets
        onSubmit={async (field) => `Created ${(await api("POST /api/workspaces", {}, { name: field("name") })).name}.`}
      >
        <Input label="Name" name="name" required />
      </Form>
    </Card>
  );
}
