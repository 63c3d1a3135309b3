import type { Api } from "../../api/client";
import { formatTime, humanize, includesText } from "../../format";
import { useKeptState } from "../../kept-state";
import { href, Link } from "../../router";
import { Button, SearchBox } from "../../ui/controls";
import { Card, MessageText } from "../../ui/page";
import { StatusBadge } from "../../ui/status-badge";
import { Table } from "../../ui/table";

const PAGE_SIZE = 10;

function incidentPath({ kind, subject, runId, toolId }: Api["Incident"]) {
  if (kind === "drift") return ["connections", subject, "drift"];
  return runId ? ["runs", runId] : ["tool-health", toolId ?? ""];
}

interface View {
  search: string;
  kind: string;
  start: number;
}

export function Incidents({ incidents }: { incidents: Api["Incident"][] }) {
  const [view = { search: "", kind: "", start: 0 }, setView] = useKeptState<View>("incidents");
  const kinds = [...new Set([...incidents.map(({ kind }) => kind), view.kind])].filter(Boolean).toSorted();
  const matching = incidents.filter(
    ({ kind, subject, message }) =>
      [kind, ""].includes(view.kind) && includesText(`${subject} ${message}`, view.search),
  );
  const start = view.start < matching.length ? view.start : 0;
  const filters = incidents.length > 0 && (
    <>
      <select
        className="picker"
        aria-label="Type of incident"
        value={view.kind}
        onChange={({ target }) => setView({ ...view, kind: target.value, start: 0 })}
      >
        <option value="">Any type</option>
        {kinds.map((kind) => (
          <option key={kind} value={kind}>
            {humanize(kind)}
          </option>
        ))}
      </select>
      <SearchBox
        label="Search incidents"
        value={view.search}
        onChange={(search) => setView({ ...view, search, start: 0 })}
      />
    </>
  );
  const none = "No open incidents. Turn on a connector's nightly check to be alerted when it fails.";
  return (
    <Card title="Open incidents" actions={filters}>
      <Table
        rows={matching.slice(start, start + PAGE_SIZE)}
        rowKey={(row) => row.id}
        empty={<p className="muted">{incidents.length > 0 ? "No incident matches." : none}</p>}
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
      {matching.length > PAGE_SIZE && (
        <div className="row end">
          <small>
            {start + 1} to {Math.min(start + PAGE_SIZE, matching.length)} of {matching.length}
          </small>
          <Button disabled={start === 0} onClick={() => setView({ ...view, start: start - PAGE_SIZE })}>
            Previous
          </Button>
          <Button
            disabled={start + PAGE_SIZE >= matching.length}
            onClick={() => setView({ ...view, start: start + PAGE_SIZE })}
          >
            Next
          </Button>
        </div>
      )}
    </Card>
  );
}
