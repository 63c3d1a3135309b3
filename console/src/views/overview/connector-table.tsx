import type { Api } from "../../api/client";
import { formatDuration, formatTime, humanize } from "../../format";
import { href, Link } from "../../router";
import { sumTotals, type useLastDay } from "../../ui/chart";
import { Icon } from "../../ui/icon";
import { Card } from "../../ui/page";
import { bySeverity, toneOf } from "../../ui/status-badge";
import { Table } from "../../ui/table";
import { ConnectorVerdict, knownRun } from "../connections/verdict";

interface Props {
  connectors: Api["ConnectorSummary"][];
  day: ReturnType<typeof useLastDay>;
}

export function ConnectorTable({ connectors, day }: Props) {
  const totals = Map.groupBy(day.totals, (total) => total.connector);
  function latency(name: string) {
    const { calls, meanMs } = sumTotals(totals.get(name) ?? []);
    return calls ? formatDuration(meanMs) : day.isComplete && <span className="muted">No calls</span>;
  }
  const rows = connectors.map((connector) => ({ ...connector, run: knownRun(connector) }));
  return (
    <Card title="Connectors">
      <Table
        rows={rows.toSorted((a, b) => bySeverity(a.run?.verdict, b.run?.verdict))}
        rowKey={(row) => row.name}
        columns={{
          Connector: ({ name }) => <Link to={href(["connections", name])}>{name}</Link>,
          Verdict: (row) => <ConnectorVerdict connector={row} />,
          "Stopped at": ({ run }) =>
            run?.firstFailedStep && <Link to={href(["runs", run.id])}>{humanize(run.firstFailedStep)}</Link>,
          Since: ({ run }) => run?.since && <time dateTime={run.since}>{formatTime(run.since)}</time>,
          "Recent runs": ({ recentRuns }) => <RunHistory runs={recentRuns ?? []} />,
          Latency: ({ name }) => latency(name),
        }}
      />
    </Card>
  );
}

function RunHistory({ runs }: { runs: Api["RecentRun"][] }) {
  return (
    <div className="run-history">
      {runs.toReversed().map(({ id, verdict, createdAt }) => {
        const [tone, icon] = toneOf(verdict);
        const label = `${humanize(verdict)}, ${formatTime(createdAt)}`;
        return (
          <Link key={id} to={href(["runs", id])} className={tone} title={label} aria-label={label}>
            <Icon name={icon} />
          </Link>
        );
      })}
    </div>
  );
}
