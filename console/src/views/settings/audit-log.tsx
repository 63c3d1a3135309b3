import { useInfiniteQuery } from "@tanstack/react-query";
import { cursorPagesQuery } from "../../api/queries";
import { asRecord, asText, formatTime } from "../../format";
import { Card, EmptyState, QueryResult } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { Table } from "../../ui/table";

const formatDetail = (detail: unknown) =>
  Object.entries(asRecord(detail))
    .filter(([, value]) => value !== null && value !== false)
    .map(([key, value]) => (value === true ? key : `${key}: ${asText(value)}`))
    .join(", ");

export function AuditLog() {
  const entries = useInfiniteQuery(cursorPagesQuery("GET /api/audit", { limit: 50 }));
  return (
    <Card title="Audit log" description="Who changed what. Entries are never deleted.">
      <QueryResult query={entries}>
        {({ data }) => (
          <Table
            rows={data}
            rowKey={(entry) => entry.id}
            empty={
              <EmptyState title="No entries yet">Saving a connector, a secret or a token adds an entry.</EmptyState>
            }
            columns={{
              Time: ({ at }) => formatTime(at),
              Actor: ({ actor }) => actor,
              Action: ({ action }) => <code>{action}</code>,
              Subject: ({ subject }) => subject,
              Detail: ({ detail }) => <span className="truncated muted">{formatDetail(detail)}</span>,
            }}
          />
        )}
      </QueryResult>
      <Pagination query={entries} />
    </Card>
  );
}
