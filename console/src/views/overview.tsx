import { useQuery } from "@tanstack/react-query";
import type { Api } from "../api/client";
import { apiQuery } from "../api/queries";
import { count, duration, time, words } from "../format";
import { href, Link } from "../router";
import { DayCharts, sum, useDay } from "../ui/chart";
import { Icon } from "../ui/icon";
import { Card, Loaded, Page, Prose } from "../ui/page";
import { Status, toneOf, worstFirst } from "../ui/status";
import { Table } from "../ui/table";
import { FirstSteps } from "./first-steps";
import { StartRun } from "./runs/start-run-button";

function placeOf({ kind, subject, runId, toolId }: Api["Incident"]) {
  if (kind === "drift") return ["connections", subject, "drift"];
  return runId ? ["runs", runId] : ["tool-health", toolId ?? ""];
}

export function Overview() {
  const connectors = useQuery(apiQuery("GET /api/connectors", { limit: 1000 }));
  const runs = useQuery(apiQuery("GET /api/runs", { limit: 200 })).data?.data ?? [];
  const incidents = useQuery(apiQuery("GET /api/incidents", { open: true }));
  const day = useDay();
  const all = connectors.data?.data ?? [];
  const passing = all.filter((connector) => connector.lastRun?.verdict === "passed").length;

  const historyOf = (name: string) =>
    runs.flatMap(({ id, createdAt, filter, connectors }) => {
      // A draft, or a part of the fixtures, says nothing of how the connector is doing.
      const verdict = connectors.find((one) => one.name === name && !one.draft)?.verdict;
      return verdict && filter == null ? [{ id, createdAt, verdict }] : [];
    });
  function since({ name, lastRun }: Api["ConnectorSummary"]) {
    const history = historyOf(name);
    const change = history.findIndex((run) => run.verdict !== lastRun?.verdict);
    const first = change < 0 ? history.at(-1) : history[change - 1];
    return first && time(first.createdAt) + (change < 0 && runs.length === 200 ? " or before" : "");
  }
  function latency(name: string) {
    const { calls, meanMs } = sum(day.totals.filter((total) => total.connector === name));
    return calls ? duration(meanMs) : day.isRead && <span className="muted">No calls</span>;
  }

  if (connectors.data && all.length === 0) {
    return (
      <Page title="Overview" about="Nothing is connected yet.">
        <FirstSteps />
      </Page>
    );
  }
  return (
    <Page
      title="Overview"
      about={connectors.data && `${passing} of ${count(all.length, "connector")} passed the last check.`}
      actions={<StartRun />}
    >
      <DayCharts day={day} />
      <Card title="Connectors">
        <Loaded of={connectors}>
          {({ data }) => (
            <Table
              rows={data.toSorted((a, b) => worstFirst(a.lastRun?.verdict, b.lastRun?.verdict))}
              id={(row) => row.name}
              columns={{
                Connector: ({ name }) => <Link to={href(["connections", name])}>{name}</Link>,
                Verdict: ({ lastRun }) => <Status of={lastRun?.verdict ?? "not_run"} />,
                "Stopped at": ({ lastRun }) =>
                  lastRun?.firstFailedStep && (
                    <Link to={href(["runs", lastRun.id])}>{words(lastRun.firstFailedStep)}</Link>
                  ),
                Since: since,
                "Recent runs": ({ name }) => (
                  <div className="strip">
                    {historyOf(name)
                      .slice(0, 12)
                      .toReversed()
                      .map(({ id, verdict, createdAt }) => {
                        const [[tone, icon], label] = [toneOf(verdict), `${words(verdict)}, ${time(createdAt)}`];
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
        </Loaded>
      </Card>
      <Card title="Open incidents">
        <Loaded of={incidents}>
          {({ data }) => (
            <Table
              rows={data}
              id={(row) => row.id}
              empty={
                <p className="muted">
                  None. Switch on a connector's nightly check to hear of a failure before its users do.
                </p>
              }
              columns={{
                Subject: (incident) => <Link to={href(placeOf(incident))}>{incident.subject}</Link>,
                Trouble: ({ kind }) => <Status of={kind} />,
                Since: ({ openedAt }) => time(openedAt),
                Cause: ({ message }) => (
                  <span className="clipped">
                    <Prose>{message}</Prose>
                  </span>
                ),
              }}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
