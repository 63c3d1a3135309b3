import { useQuery } from "@tanstack/react-query";
import { api, type Api } from "../../api/client";
import { apiQuery } from "../../api/queries";
import { formatTime } from "../../format";
import { ActionButton } from "../../ui/controls";
import { Collapsible } from "../../ui/data-display";
import { Card } from "../../ui/page";
import { StatusBadge } from "../../ui/status-badge";
import { Table } from "../../ui/table";

/** Shows nothing for a connector that uses no secret and no test account. */
export function CredentialUses({ name }: { name: string }) {
  const uses = useQuery(apiQuery("GET /api/connectors/{name}/uses", { name })).data?.data ?? [];
  const current = uses.filter(({ versions }) => versions.length > 0);
  const earlier = uses.filter(({ versions }) => versions.length === 0);
  if (uses.length === 0) return null;
  return (
    <Card
      title="Credential uses"
      description="A version runs only after an admin has allowed each use of a credential."
    >
      {current.length > 0 && <UseTable connector={name} uses={current} />}
      {earlier.length > 0 && (
        <Collapsible summary={`Allowed for earlier versions (${earlier.length})`}>
          <UseTable connector={name} uses={earlier} />
        </Collapsible>
      )}
    </Card>
  );
}

function UseTable({ connector, uses }: { connector: string; uses: Api["CredentialUse"][] }) {
  const allow = (id: string) => api("POST /api/connectors/{name}/uses/{id}/allow", { name: connector, id });
  const revoke = (id: string) => api("DELETE /api/connectors/{name}/uses/{id}", { name: connector, id });
  return (
    <Table
      rows={uses}
      rowKey={(use) => use.id}
      columns={{
        Credential: ({ kind, name }) => (
          <>
            <code>{name}</code> <small className="line">{kind === "secret" ? "Secret" : "Test account"}</small>
          </>
        ),
        "Sent to": ({ destination, versions }) => (
          <>
            {destination} {versions.length > 0 && <small className="line">Version {versions.join(" and ")}</small>}
          </>
        ),
        Status: ({ allowedBy, allowedAt }) =>
          allowedAt ? (
            <>
              Allowed <small className="line">{`${formatTime(allowedAt)}, ${allowedBy}`}</small>
            </>
          ) : (
            <StatusBadge status="needed" label="Needs approval" />
          ),
        Actions: ({ id, name, allowedAt }) =>
          allowedAt ? (
            <ActionButton
              requiredRole="admin"
              confirm={`${connector} will no longer be able to use ${name}. Continue?`}
              action={() => revoke(id)}
            >
              Revoke
            </ActionButton>
          ) : (
            <ActionButton primary requiredRole="admin" action={() => allow(id)}>
              Allow
            </ActionButton>
          ),
      }}
    />
  );
}
