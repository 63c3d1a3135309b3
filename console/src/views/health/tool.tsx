import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { api } from "../../api/client";
import { apiQuery, cursorPagesQuery } from "../../api/queries";
import { time, words } from "../../format";
import { href, Link } from "../../router";
import { Action } from "../../ui/controls";
import { Card, Empty, Facts, Loaded, Page, Prose } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { Status } from "../../ui/status";
import { Table } from "../../ui/table";

export const percent = (share: number) => `${Math.round(100 * share)}%`;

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
      about={tool.data?.description}
      actions={
        <Action primary run={recheck}>
          Recheck now
        </Action>
      }
    >
      <Loaded of={tool}>
        {(tool) => (
          <>
            <Facts
              of={{
                Status: <Status of={tool.status} />,
                Import: <Status of={tool.importHealth} />,
                Execution: <Status of={tool.executionHealth} />,
                Confidence: percent(tool.confidence),
                "Last success": tool.lastSuccessAt ? time(tool.lastSuccessAt) : "Never",
              }}
            />
            {tool.healthCheckError && (
              <p className="note bad">
                <Prose>{tool.healthCheckError}</Prose>
              </p>
            )}
          </>
        )}
      </Loaded>
      <Card title="History">
        <Table
          rows={history.data?.data ?? []}
          id={(_, at) => at}
          empty={
            history.data && <Empty title="Nothing has been observed">Call it in the workbench, or recheck it.</Empty>
          }
          columns={{
            When: ({ at, executionId }) =>
              executionId ? <Link to={href(["logs", executionId])}>{time(at)}</Link> : time(at),
            Outcome: ({ success }) => <Status of={success ? "success" : "error"} />,
            Stage: ({ stage }) => words(stage),
            Source: ({ source }) => words(source),
            Category: ({ error }) => error?.category,
            Error: ({ error }) => <span className="clipped">{error?.message}</span>,
          }}
        />
        <Pagination query={history} />
      </Card>
    </Page>
  );
}
