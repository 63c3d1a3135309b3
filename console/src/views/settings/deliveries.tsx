import { useInfiniteQuery } from "@tanstack/react-query";
import { cursorPagesQuery } from "../../api/queries";
import { formatTime, pluralize } from "../../format";
import { Card, EmptyState, MessageText, QueryResult } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { StatusBadge } from "../../ui/status-badge";
import { Table } from "../../ui/table";

export function Deliveries() {
  const alerts = useInfiniteQuery(cursorPagesQuery("GET /api/alerts", { limit: 50 }));
  return (
    <Card title="Sent alerts" description="Each alert, and whether its channel accepted it.">
      <QueryResult query={alerts}>
        {({ data }) => (
          <Table
            rows={data}
            rowKey={(alert) => alert.id}
            empty={<EmptyState title="No alerts yet">An incident sends one to each of its channels.</EmptyState>}
            columns={{
              Time: ({ createdAt }) => formatTime(createdAt),
              Alert: ({ title }) => title,
              Channel: ({ channel, toMaintainers }) => (toMaintainers ? `${channel} (to maintainers)` : channel),
              Delivery: ({ status }) => <StatusBadge status={status} />,
              Error: ({ lastError, attempts }) =>
                lastError && (
                  <>
                    <MessageText>{lastError}</MessageText> <small>{pluralize(attempts, "attempt")}</small>
                  </>
                ),
            }}
          />
        )}
      </QueryResult>
      <Pagination query={alerts} />
    </Card>
  );
}
