import { useQuery } from "@tanstack/react-query";
import { allPagesQuery } from "../../api/queries";
import { pluralize } from "../../format";
import { DayCharts, useLastDay } from "../../ui/chart";
import { Page, QueryResult } from "../../ui/page";
import { StartRunButton } from "../runs/start-run-button";
import { ConnectorTable } from "./connector-table";
import { GettingStarted } from "./getting-started";
import { Incidents } from "./incidents";
import { UndeliveredAlerts } from "./undelivered-alerts";

export function Overview() {
  const connectors = useQuery(allPagesQuery("GET /api/connectors", { history: true }));
  const incidents = useQuery(allPagesQuery("GET /api/incidents", { open: true }));
  const day = useLastDay();
  const all = connectors.data ?? [];
  const passing = all.filter((connector) => connector.lastRun?.verdict === "passed").length;
  const open = incidents.data?.length ?? 0;

  if (connectors.data && all.length === 0 && open === 0) {
    return (
      <Page title="Overview" description="No connectors have been added yet.">
        <GettingStarted />
      </Page>
    );
  }
  const description = connectors.data && (
    <>
      {passing} of {pluralize(all.length, "connector")} passed the last check.{" "}
      {open > 0 && <strong className="text-danger">{pluralize(open, "open incident")}.</strong>}
    </>
  );
  const incidentList = <QueryResult query={incidents}>{(data) => <Incidents incidents={data} />}</QueryResult>;
  return (
    <Page title="Overview" description={description} actions={<StartRunButton />}>
      <UndeliveredAlerts />
      {open > 0 && incidentList}
      <DayCharts day={day} />
      <QueryResult query={connectors}>{(data) => <ConnectorTable connectors={data} day={day} />}</QueryResult>
      {open === 0 && incidentList}
    </Page>
  );
}
