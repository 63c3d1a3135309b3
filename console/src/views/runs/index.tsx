import { api } from "../../api/client";
import { useApi } from "../../api/hooks";
import { duration, time, words } from "../../format";
import { href, Link, navigate, useRoute } from "../../router";
import { Action } from "../../ui/controls";
import { Empty, Loaded, Page, Prose } from "../../ui/page";
import { Status } from "../../ui/status";
import { Table, usePages } from "../../ui/table";
import { RunPage } from "./run";

export function StartRun({ connector, primary = true }: { connector?: string; primary?: boolean }) {
  async function start() {
    const { id } = await api("POST /api/runs", {}, { connectors: connector ? [connector] : undefined });
    navigate(href(["runs", id]));
  }
  return (
    <Action primary={primary} run={start}>
      {connector ? "Run full check" : "Check everything"}
    </Action>
  );
}

export function Runs() {
  const [, id] = useRoute().segments;
  return id ? <RunPage key={id} id={id} /> : <RunList />;
}

function RunList() {
  const pages = usePages();
  const runs = useApi("GET /api/runs", { cursor: pages.cursor, limit: 50 }, ["runs"]);
  return (
    <Page title="Runs" about="Each check of your connectors, with its evidence." actions={<StartRun />}>
      <div className="card">
        <Loaded of={runs}>
          {({ data }) => (
            <Table
              rows={data}
              id={(run) => run.id}
              empty={
                <Empty title="No runs yet">
                  <Link to={href(["connections"])}>Add a connector</Link>, and run its full check.
                </Empty>
              }
              columns={{
                Started: (run) => <Link to={href(["runs", run.id])}>{time(run.createdAt)}</Link>,
                Verdict: (run) => <Status of={run.verdict ?? run.status} />,
                Connectors: (run) => (
                  <span className="clipped">
                    {run.connectors.map(({ name, draft }) => (draft ? `${name} (draft)` : name)).join(", ")}
                  </span>
                ),
                Summary: (run) => (
                  <span className="clipped">
                    <Prose>{run.summary}</Prose>
                  </span>
                ),
                Source: (run) => words(run.source),
                Took: (run) => run.durationMs != null && duration(run.durationMs),
              }}
            />
          )}
        </Loaded>
        {pages.controls(runs.data?.nextCursor)}
      </div>
    </Page>
  );
}
