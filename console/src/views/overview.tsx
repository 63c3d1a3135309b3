import { useQuery } from "@tanstack/react-query";
import type { Api } from "../api/client";
import { apiQuery } from "../api/queries";
import { formatDuration, formatTime, humanize, pluralize } from "../format";
import { href, Link } from "../router";
import { DayCharts, sumTotals, useLastDay } from "../ui/chart";
import { Icon } from "../ui/icon";
import { Card, MessageText, Page, QueryResult } from "../ui/page";
import { bySeverity, StatusBadge, toneOf } from "../ui/status-badge";
import { Table } from "../ui/table";
import { GettingStarted } from "./getting-started";
import { StartRunButton } from "./runs/start-run-button";

function incidentPath({ kind, subject, runId, toolId }: Api["Incident"]) {
  if (kind === "drift") return ["connections", subject, "drift"];
  return runId ? ["runs", runId] : ["tool-health", toolId ?? ""];
}

export function Overview() {
  const connectors = useQuery(apiQuery("GET /api/connectors", { limit: 1000 }));
  const runs = useQuery(apiQuery("GET /api/runs", { limit: 200 })).data?.data ?? [];
  const incidents = useQuery(apiQuery("GET /api/incidents", { open: true }));
  const day = useLastDay();
  const all = connectors.data?.data ?? [];
  const passing = all.filter((connector) => connector.lastRun?.verdict === "passed").length;

  const historyOf = (name: string) =>
    runs.flatMap(({ id, createdAt, filter, connectors }) => {
      // A run of a draft, or of only some fixtures, does not show the connector's status.
      const verdict = connectors.find((connector) => connector.name === name && !connector.draft)?.verdict;
      return verdict && filter == null ? [{ id, createdAt, verdict }] : [];
    });
  function since({ name, lastRun }: Api["ConnectorSummary"]) {
    const history = historyOf(name);
    const change = history.findIndex((run) => run.verdict !== lastRun?.verdict);
    const first = change < 0 ? history.at(-1) : history[change - 1];
    return first && formatTime(first.createdAt) + (change < 0 && runs.length === 200 ? " or before" : "");
  }
  function latency(name: string) {
    const { calls, meanMs } = sumTotals(day.totals.filter((total) => total.connector === name));
    return calls ? formatDuration(meanMs) : day.isLoaded && <span className="muted">No calls</span>;
  }

  if (connectors.data && all.length === 0) {
    return (
      <Page title="Overview" description="No connectors have been added yet.">
        <GettingStarted />
      </Page>
    );
  }
  return (
    <Page
      title="Overview"
      description={connectors.data && `${passing} of ${pluralize(all.length, "connector")} passed the last check.`}
      actions={<StartRunButton />}
    >
      <DayCharts day={day} />
      <Card title="Connectors">
        <QueryResult query={connectors}>
          {({ data }) => (
            <Table
              rows={data.toSorted((a, b) => bySeverity(a.lastRun?.verdict, b.lastRun?.verdict))}
              rowKey={(row) => row.name}
              columns={{
                Connector: ({ name }) => <Link to={href(["connections", name])}>{name}</Link>,
                Verdict: ({ lastRun }) => <StatusBadge status={lastRun?.verdict ?? "not_run"} />,
                "Stopped at": ({ lastRun }) =>
                  lastRun?.firstFailedStep && (
                    <Link to={href(["runs", lastRun.id])}>{humanize(lastRun.firstFailedStep)}</Link>
                  ),
                Since: since,
                "Recent runs": ({ name }) => (
                  <div className="run-history">
                    {historyOf(name)
                      .slice(0, 12)
                      .toReversed()
                      .map(({ id, verdict, createdAt }) => {
                        const [tone, icon] = toneOf(verdict);
                        const label = `${humanize(verdict)}, ${formatTime(createdAt)}`;
                        return (
                          <Link key={id} to={href(["runs", id])} className={tone} title={label} aria-label={label}>
                            <Icon name={icon} />
                          </Link>
                        );
                      })}
                  </div>
                ),
                Latency: ({ name }) => latency(name),
              }}
            />
          )}
        </QueryResult>
      </Card>
      <Card title="Open incidents">
        <QueryResult query={incidents}>
          {({ data }) => (
            <Table
              rows={data}
              rowKey={(row) => row.id}
              empty={
                <p className="muted">
                  No open incidents. Turn on a connector's nightly check to be alerted when it fails.
                </p>
              }
              columns={{
                Subject: (incident) => <Link to={href(incidentPath(incident))}>{incident.subject}</Link>,
                Type: ({ kind }) => <StatusBadge status={kind} />,
                Since: ({ openedAt }) => formatTime(openedAt),
                Cause: ({ message }) => (
                  <span className="truncated">
                    <MessageText>{message}</MessageText>
                  </span>
                ),
              }}
            />
          )}
        </QueryResult>
      </Card>
    </Page>
  );
}
