import { useInfiniteQuery, useMutation, useQuery } from "@tanstack/react-query";
import { api, apiUrl, type Api } from "../../api/client";
import { apiQuery, cursorPagesQuery } from "../../api/queries";
import { formatTime, humanize } from "../../format";
import { href, Link, navigate } from "../../router";
import { ActionButton, Button } from "../../ui/controls";
import { Card, DescriptionList, EmptyState, ErrorMessage, MessageText, Page, QueryResult } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { StatusBadge } from "../../ui/status-badge";
import { Table } from "../../ui/table";

export const formatPercent = (fraction: number) => `${Math.round(100 * fraction)}%`;

/** The API calls a tool `HEALTHY` if it only refused. Green is for a tool that was seen to work. */
export function ExecutionBadge({ tool }: { tool: Api["Tool"] }) {
  if (tool.executionHealth !== "HEALTHY") return <StatusBadge status={tool.executionHealth} />;
  if (tool.status !== "healthy" && tool.status !== "broken") return <StatusBadge status={tool.status} />;
  return <StatusBadge status={tool.lastSuccessAt ? "healthy" : "unknown"} />;
}

function NotCalled({ tool: { notCalled, connector, name } }: { tool: Api["Tool"] }) {
  if (!notCalled || !connector) return null;
  return (
    <div role="status" className="note warning">
      <p>
        <strong>The tool was not called.</strong> <MessageText>{notCalled}</MessageText>
      </p>
      <p>
        To update its health now,{" "}
        <Link to={href(["workbench", connector], { tool: name })}>call it in the workbench</Link>. If it changes
        nothing, mark it as read-only, and rechecks will call it: <code>readOnlyHint</code> for an MCP tool, or{" "}
        <code>"read_only": true</code> in the{" "}
        <Link to={href(["connections", connector, "definition"])}>definition</Link> of a JavaScript tool or a package.
      </p>
    </div>
  );
}

export function ToolPage({ id }: { id: string }) {
  const tool = useQuery(apiQuery("GET /api/tools/{id}", { id }));
  const history = useInfiniteQuery(cursorPagesQuery("GET /api/tools/{id}/history", { id, limit: 50 }));
  const recheck = useMutation({ mutationFn: () => api("POST /api/tools/{id}/recheck", { id }, {}) });
  async function remove() {
    await api("DELETE /api/tools/{id}", { id });
    navigate(href(["tool-health"]));
  }
  const actions = tool.data && (
    <>
      <a className="button" href={apiUrl("GET /api/tools/{id}/badge.svg", { id })} target="_blank" rel="noreferrer">
        Badge
      </a>
      {tool.data.connector ? (
        <Button primary requiredRole="editor" disabled={recheck.isPending} onClick={() => recheck.mutate()}>
          Recheck now
        </Button>
      ) : (
        <ActionButton action={remove} confirm={`Delete the health record of ${tool.data.name}?`}>
          Delete
        </ActionButton>
      )}
    </>
  );
  return (
    <Page title={tool.data?.name ?? "Tool"} description={tool.data?.description} actions={actions}>
      <ErrorMessage error={recheck.error} />
      {recheck.data && <NotCalled tool={recheck.data} />}
      <QueryResult query={tool}>
        {(tool) => (
          <>
            <DescriptionList
              items={{
                Status: <StatusBadge status={tool.status} />,
                Import: <StatusBadge status={tool.importHealth} />,
                Execution: <ExecutionBadge tool={tool} />,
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
