import type { Api } from "../../api/client";
import { formatTime } from "../../format";
import { StatusBadge } from "../../ui/status-badge";

/** The run that gives a connector's last known state. */
export const knownRun = ({ lastRun, earlierRun }: Api["ConnectorSummary"]) => lastRun ?? earlierRun ?? undefined;

export function ConnectorVerdict({ connector }: { connector: Api["ConnectorSummary"] }) {
  const { earlierRun, mutedUntil } = connector;
  return (
    <>
      {/* An earlier pass says nothing about the current version, so it is not green. */}
      {earlierRun?.verdict === "passed" ? (
        <StatusBadge status="not_run" label="Passed" />
      ) : (
        <StatusBadge status={knownRun(connector)?.verdict ?? "not_run"} />
      )}
      {earlierRun && <small> before its last change</small>}
      {mutedUntil && <small> Alerts muted until {formatTime(mutedUntil)}</small>}
    </>
  );
}
