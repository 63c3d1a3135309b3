import { useInfiniteQuery } from "@tanstack/react-query";
import { cursorPagesQuery } from "../../api/queries";
import { duration, time, words } from "../../format";
import { href, Link, useRoute } from "../../router";
import { Empty, Loaded, Page, Prose } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { Status } from "../../ui/status";
import { Table } from "../../ui/table";
import { RunPage } from "./run";
import { StartRun } from "./start-run-button";

export function Runs() {
  const [, id] = useRoute().segments;
  return id ? <RunPage key={id} id={id} /> : <RunList />;
}

function RunList() {
  const runs = useInfiniteQuery(cursorPagesQuery("GET /api/runs", { limit: 50 }));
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
        <Pagination query={runs} />
      </div>
    </Page>
  );
}
