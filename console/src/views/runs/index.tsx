import { useInfiniteQuery } from "@tanstack/react-query";
import type { Api } from "../../api/client";
import { cursorPagesQuery } from "../../api/queries";
import { formatDuration, formatTime, humanize } from "../../format";
import { href, Link, useRoute } from "../../router";
import { EmptyState, MessageText, Page, QueryResult } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { StatusBadge } from "../../ui/status-badge";
import { Table } from "../../ui/table";
import { RunPage } from "./run";
import { describeSelection } from "./selection";
import { StartRunButton } from "./start-run-button";
import { verdictLabel } from "./verdict-label";

export function Runs() {
  const [, id] = useRoute().segments;
  return id ? <RunPage key={id} id={id} /> : <RunList />;
}

function RunList() {
  const { connector } = useRoute().query;
  const runs = useInfiniteQuery(cursorPagesQuery("GET /api/runs", { connector, limit: 50 }));
  const description = connector ? (
    <>
      The runs of {connector}, with its own verdicts. <Link to={href(["runs"])}>Show all runs</Link>
    </>
  ) : (
    "Each check of your connectors, with its results."
  );
  const verdictOf = (run: Api["RunSummary"]) =>
    run.connectors.find(({ name }) => name === connector)?.verdict ?? run.verdict;
  return (
    <Page title="Runs" description={description} actions={<StartRunButton connector={connector} />}>
      <div className="card">
        <QueryResult query={runs}>
          {({ data }) => (
            <Table
              rows={data}
              rowKey={(run) => run.id}
              empty={
                <EmptyState title="No runs yet">
                  <Link to={href(["connections"])}>Add a connector</Link>, and run its full check.
                </EmptyState>
              }
              columns={{
                Started: (run) => <Link to={href(["runs", run.id])}>{formatTime(run.createdAt)}</Link>,
                Task: (run) => humanize(run.task),
                Verdict: (run) => (
                  <StatusBadge status={verdictOf(run) ?? run.status} label={verdictLabel(run.task, verdictOf(run))} />
                ),
                Connectors: (run) => (
                  <span className="truncated">
                    {run.connectors.map(({ name, draft }) => (draft ? `${name} (draft)` : name)).join(", ")}
                    {describeSelection(run) && <small className="line">Only {describeSelection(run)}</small>}
                  </span>
                ),
                Summary: (run) => (
                  <span className="truncated">
                    <MessageText>{run.summary}</MessageText>
                  </span>
                ),
                Source: (run) => humanize(run.source),
                Duration: (run) => run.durationMs != null && formatDuration(run.durationMs),
              }}
            />
          )}
        </QueryResult>
        <Pagination query={runs} />
      </div>
    </Page>
  );
}
