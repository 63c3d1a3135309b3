import { useInfiniteQuery } from "@tanstack/react-query";
import { cursorPagesQuery } from "../../api/queries";
import { formatTime } from "../../format";
import { href, Link, useRoute } from "../../router";
import { EmptyState, Page, QueryResult } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { StatusBadge } from "../../ui/status-badge";
import { Table } from "../../ui/table";
import { AddConnector } from "./add-connector";
import { ConnectorPage, KIND_LABELS } from "./connector";
import { ConnectorVerdict } from "./verdict";

export function Connections() {
  const [, name] = useRoute().segments;
  return name ? <ConnectorPage key={name} name={name} /> : <ConnectorList />;
}

function ConnectorList() {
  const connectors = useInfiniteQuery(cursorPagesQuery("GET /api/connectors", {}));
  return (
    <Page title="Connections" description="The servers, packages and tools that this workspace checks.">
      <AddConnector />
      <div className="card">
        <QueryResult query={connectors}>
          {({ data }) => (
            <Table
              rows={data}
              rowKey={(row) => row.name}
              empty={
                <EmptyState title="No connectors yet">
                  Add one above, or <Link to={href(["editor"])}>write a tool in JavaScript</Link>.
                </EmptyState>
              }
              columns={{
                Connector: ({ name }) => <Link to={href(["connections", name])}>{name}</Link>,
                Verdict: (row) => <ConnectorVerdict connector={row} />,
                Kind: ({ kind }) => KIND_LABELS[kind] ?? kind,
                Version: (row) => (
                  <>
                    {row.activeVersion} {row.draftVersion && <StatusBadge status="draft" />}
                  </>
                ),
                Changed: ({ updatedAt }) => formatTime(updatedAt),
              }}
            />
          )}
        </QueryResult>
        <Pagination query={connectors} />
      </div>
    </Page>
  );
}
