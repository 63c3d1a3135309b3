import { skipToken, useQuery } from "@tanstack/react-query";
import { api, type Api } from "../../api/client";
import { apiQuery } from "../../api/queries";
import { asRecord, formatBytes, formatDuration, formatTime, humanize } from "../../format";
import { href, Link, navigate, useRoute } from "../../router";
import { ActionButton } from "../../ui/controls";
import { ChangeTable, JsonTree } from "../../ui/data-display";
import { ConsoleOutput, ErrorDetails } from "../../ui/execution-output";
import { Card, DescriptionList, Page, QueryResult } from "../../ui/page";
import { StatusBadge } from "../../ui/status-badge";

export function LogPage({ id }: { id: string }) {
  const log = useQuery(apiQuery("GET /api/executions/{id}", { id }));
  return (
    <Page title={log.data?.tool ?? "Execution log"} actions={log.data && <Actions log={log.data} />}>
      <QueryResult query={log}>{(log) => <Log log={log} />}</QueryResult>
    </Page>
  );
}

function Actions({ log }: { log: Api["Execution"] }) {
  const { id, connector, tool, kind, status, params, draft, source } = log;
  // Code that has no connector is logged under one name, whichever tool it is.
  const filter = connector && status !== "success" && { connector, tool, status: "success" as const, limit: 20 };
  const successes = useQuery(apiQuery("GET /api/executions", filter || skipToken)).data?.data;
  const lastSuccess = successes?.find((other) => draft || !other.draft);
  // A test ran code from the editor, with its own secrets and mocks, so a call would not repeat it.
  const canRunAgain = log.paramsExact === true && source !== "test";
  async function runAgain(name: string) {
    const { executionId, warning } = await api(
      "POST /api/connectors/{name}/call",
      { name, draft },
      { [kind]: tool, args: asRecord(params) },
    );
    if (!executionId) throw new Error(warning ?? "The call ran, but was not logged.");
    navigate(href(["logs", executionId]));
  }
  return (
    <>
      {lastSuccess && (
        <Link className="button" to={href(["logs", id], { compare: lastSuccess.id })}>
          Compare with the last success
        </Link>
      )}
      {connector && (
        <Link className="button" to={href(["workbench", connector], { [kind]: tool })}>
          Open in workbench
        </Link>
      )}
      {connector && canRunAgain && (
        <ActionButton primary action={() => runAgain(connector)}>
          Run again
        </ActionButton>
      )}
    </>
  );
}

function Log({ log }: { log: Api["Execution"] }) {
  const { compare } = useRoute().query;
  const comparison = useQuery(
    apiQuery("GET /api/executions/compare", compare ? { from: compare, to: log.id } : skipToken),
  );
  return (
    <>
      <DescriptionList
        items={{
          Status: <StatusBadge status={log.status} />,
          Connector: log.connector,
          Version: log.version,
          Started: formatTime(log.startedAt),
          Duration: formatDuration(log.durationMs),
          Memory: log.memoryUsed != null && formatBytes(log.memoryUsed),
          Source: log.runId ? <Link to={href(["runs", log.runId])}>Run</Link> : humanize(log.source),
          Category: log.error && `${log.error.category} (${log.error.rule})`,
        }}
      />
      {log.error && <ErrorDetails error={log.error} />}
      {compare && (
        <Card title="Changes from the last success">
          <QueryResult query={comparison}>{({ changes }) => <ChangeTable changes={changes} />}</QueryResult>
        </Card>
      )}
      <div className="two-columns">
        <Card
          title="Parameters"
          description={
            log.paramsExact === false &&
            "They were redacted or truncated, so this call cannot be run again from its log."
          }
        >
          <JsonTree value={log.params} />
        </Card>
        <Card title="Result" description={log.truncated && "Large values are truncated."}>
          {log.result === undefined ? <p className="muted">No result.</p> : <JsonTree value={log.result} />}
        </Card>
      </div>
      <div className="card">
        <ConsoleOutput entries={log.consoleOutput} />
      </div>
    </>
  );
}
