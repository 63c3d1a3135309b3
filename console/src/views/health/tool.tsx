import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { api } from "../../api/client";
import { apiQuery, cursorPagesQuery } from "../../api/queries";
import { formatTime, humanize } from "../../format";
import { href, Link } from "../../router";
import { ActionButton } from "../../ui/controls";
import { Card, DescriptionList, EmptyState, MessageText, Page, QueryResult } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { StatusBadge } from "../../ui/status-badge";
import { Table } from "../../ui/table";

export const formatPercent = (fraction: number) => `${Math.round(100 * fraction)}%`;

export function ToolPage({ id }: { id: string }) {
  const tool = useQuery(apiQuery("GET /api/tools/{id}", { id }));
  const history = useInfiniteQuery(cursorPagesQuery("GET /api/tools/{id}/history", { id, limit: 50 }));
  async function recheck() {
    const { notCalled } = await api("POST /api/tools/{id}/recheck", { id }, {});
    if (notCalled) throw new Error(notCalled);
  }
  return (
    <Page
      title={tool.data?.name ?? "Tool"}
      description={tool.data?.description}
      actions={
        <ActionButton primary action={recheck}>
          Recheck now
        </ActionButton>
      }
    >
      <QueryResult query={tool}>
        {(tool) => (
          <>
            <DescriptionList
              items={{
                Status: <StatusBadge status={tool.status} />,
                Import: <StatusBadge status={tool.importHealth} />,
                Execution: <StatusBadge status={tool.executionHealth} />,
                Confidence: formatPercent(tool.confidence),
                "Last success": tool.lastSuccessAt ? formatTime(tool.lastSuccessAt) : "Never",
              }}
            />
            {tool.healthCheckError && (
              <p className="note danger">
                <MessageText>{tool.healthCheckError}</MessageText>
              </p>
            )}
          </>
        )}
      </QueryResult>
      <Card title="History">
        <Table
          rows={history.data?.data ?? []}
          rowKey={(_, index) => index}
          empty={
            history.data && (
              <EmptyState title="No history yet">Call the tool in the workbench, or press Recheck now.</EmptyState>
            )
          }
          columns={{
            Time: ({ at, executionId }) =>
              executionId ? <Link to={href(["logs", executionId])}>{formatTime(at)}</Link> : formatTime(at),
            Outcome: ({ success }) => <StatusBadge status={success ? "success" : "error"} />,
            Stage: ({ stage }) => humanize(stage),
            Source: ({ source }) => humanize(source),
            Category: ({ error }) => error?.category,
            Error: ({ error }) => <span className="truncated">{error?.message}</span>,
          }}
        />
        <Pagination query={history} />
      </Card>
    </Page>
  );
}
