import { useQuery } from "@tanstack/react-query";
import { api, type Api } from "../../api/client";
import { apiQuery } from "../../api/queries";
import { time } from "../../format";
import { Action } from "../../ui/controls";
import { Card } from "../../ui/page";
import { Status } from "../../ui/status";
import { Table } from "../../ui/table";
import { Fold } from "../../ui/value";

/** Shows nothing for a connector that uses no secret and no test account. */
export function Uses({ name }: { name: string }) {
  const uses = useQuery(apiQuery("GET /api/connectors/{name}/uses", { name })).data?.data ?? [];
  const current = uses.filter(({ versions }) => versions.length > 0);
  const earlier = uses.filter(({ versions }) => versions.length === 0);
  if (uses.length === 0) return null;
  return (
    <Card title="Where credentials go" about="A version runs only once an admin has allowed each of its uses.">
      {current.length > 0 && <UseTable connector={name} uses={current} />}
      {earlier.length > 0 && (
        <Fold summary={`Allowed for earlier versions (${earlier.length})`}>
          <UseTable connector={name} uses={earlier} />
        </Fold>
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
      id={(use) => use.id}
      columns={{
        Credential: ({ kind, name }) => (
          <>
            <code>{name}</code> <small className="line">{kind === "secret" ? "Secret" : "Test account"}</small>
          </>
        ),
        "Goes to": ({ destination, versions }) => (
          <>
            {destination} {versions.length > 0 && <small className="line">Version {versions.join(" and ")}</small>}
          </>
        ),
        State: ({ allowedBy, allowedAt }) =>
          allowedAt ? (
            <>
              Allowed <small className="line">{`${time(allowedAt)}, ${allowedBy}`}</small>
            </>
          ) : (
            <Status of="needed" label="Needs approval" />
          ),
        Actions: ({ id, name, allowedAt }) =>
          allowedAt ? (
            <Action needs="admin" confirm={`${connector} can then not run with ${name}. Go on?`} run={() => revoke(id)}>
              Revoke
            </Action>
          ) : (
            <Action primary needs="admin" run={() => allow(id)}>
              Allow
            </Action>
          ),
      }}
    />
  );
}
