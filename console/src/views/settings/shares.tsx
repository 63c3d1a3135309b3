import { useInfiniteQuery } from "@tanstack/react-query";
import { api } from "../../api/client";
import { cursorPagesQuery } from "../../api/queries";
import { formatTime } from "../../format";
import { href, Link } from "../../router";
import { ActionButton } from "../../ui/controls";
import { Card, EmptyState, QueryResult } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { Table } from "../../ui/table";

export function Shares() {
  const shares = useInfiniteQuery(cursorPagesQuery("GET /api/shares", {}));
  return (
    <Card title="Shared reports" description="Anyone with a report's link can read it.">
      <QueryResult query={shares}>
        {({ data }) => (
          <Table
            rows={data}
            rowKey={(share) => share.id}
            empty={
              <EmptyState title="No shared reports">
                Open a <Link to={href(["runs"])}>run</Link>, and press Share.
              </EmptyState>
            }
            columns={{
              Connectors: ({ runId, connectors }) => (
                <Link className="truncated" to={href(["runs", runId])}>
                  {connectors.join(", ") || "None"}
                </Link>
              ),
              "Run started": ({ runCreatedAt }) => runCreatedAt && formatTime(runCreatedAt),
              "Shared by": ({ author }) => author,
              Expires: ({ expiresAt }) => formatTime(expiresAt),
              Actions: ({ id }) => (
                <ActionButton action={() => api("DELETE /api/shares/{id}", { id })}>Revoke</ActionButton>
              ),
            }}
          />
        )}
      </QueryResult>
      <Pagination query={shares} />
    </Card>
  );
}
