import { api } from "../../api/client";
import { useApi } from "../../api/hooks";
import { time, words } from "../../format";
import { href, Link } from "../../router";
import { Action } from "../../ui/controls";
import { Card, Empty, Facts, Loaded, Page, Prose } from "../../ui/page";
import { Status } from "../../ui/status";
import { Table, usePages } from "../../ui/table";

export const percent = (share: number) => `${Math.round(100 * share)}%`;

export function ToolPage({ id }: { id: string }) {
  const tool = useApi("GET /api/tools/{id}", { id }, ["setup", "health"]);
  const pages = usePages();
  const history = useApi("GET /api/tools/{id}/history", { id, cursor: pages.cursor, limit: 50 }, [
    "setup",
    "health",
  ]).data;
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
          rows={history?.data ?? []}
          id={(_, at) => at}
          empty={history && <Empty title="Nothing has been observed">Call it in the workbench, or recheck it.</Empty>}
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
        {pages.controls(history?.nextCursor)}
      </Card>
    </Page>
  );
}
