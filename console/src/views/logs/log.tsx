import { skipToken, useQuery } from "@tanstack/react-query";
import { api, type Api } from "../../api/client";
import { apiQuery } from "../../api/queries";
import { bytes, duration, record, time, words } from "../../format";
import { href, Link, navigate, useRoute } from "../../router";
import { Action } from "../../ui/controls";
import { ConsoleOutput, Thrown } from "../../ui/evidence";
import { Card, Facts, Loaded, Page } from "../../ui/page";
import { Status } from "../../ui/status";
import { Changes, Tree } from "../../ui/value";

export function LogPage({ id }: { id: string }) {
  const log = useQuery(apiQuery("GET /api/executions/{id}", { id }));
  return (
    <Page title={log.data?.tool ?? "Execution log"} actions={log.data && <Actions log={log.data} />}>
      <Loaded of={log}>{(log) => <Log log={log} />}</Loaded>
    </Page>
  );
}

function Actions({ log }: { log: Api["Execution"] }) {
  const { id, connector, tool, kind, status, params, draft } = log;
  const asked = { connector: connector ?? undefined, tool, status: "success" as const, limit: 20 };
  const successes = useQuery(apiQuery("GET /api/executions", status === "success" ? skipToken : asked)).data?.data;
  const good = successes?.find((other) => !other.draft);
  // What was redacted or cut cannot be sent again.
  const isWhole = typeof params !== "string" && !JSON.stringify(params ?? {}).includes("***");
  async function again(name: string) {
    const { executionId, warning } = await api(
      "POST /api/connectors/{name}/call",
      { name, draft },
      { [kind]: tool, args: record(params) },
    );
    if (!executionId) throw new Error(warning ?? "This ran, but was not logged.");
    navigate(href(["logs", executionId]));
  }
  return (
    <>
      {good && (
        <Link className="button" to={href(["logs", id], { compare: good.id })}>
          Compare with the last success
        </Link>
      )}
      {connector && (
        <Link className="button" to={href(["workbench", connector], { [kind]: tool })}>
          Open in workbench
        </Link>
      )}
      {connector && isWhole && (
        <Action primary run={() => again(connector)}>
          Run again
        </Action>
      )}
    </>
  );
}

function Log({ log }: { log: Api["Execution"] }) {
  const { compare } = useRoute().query;
  const compared = useQuery(
    apiQuery("GET /api/executions/compare", compare ? { from: compare, to: log.id } : skipToken),
  );
  return (
    <>
      <Facts
        of={{
          Status: <Status of={log.status} />,
          Connector: log.connector,
          Version: log.version,
          Started: time(log.startedAt),
          Took: duration(log.durationMs),
          Memory: log.memoryUsed != null && bytes(log.memoryUsed),
          Source: log.runId ? <Link to={href(["runs", log.runId])}>A run</Link> : words(log.source),
          Category: log.error && `${log.error.category} (${log.error.rule})`,
        }}
      />
      {log.error && <Thrown error={log.error} />}
      {compare && (
        <Card title="From the success to this one">
          <Loaded of={compared}>{({ changes }) => <Changes of={changes} />}</Loaded>
        </Card>
      )}
      <div className="halves">
        <Card title="Parameters">
          <Tree value={log.params} />
        </Card>
        <Card title="Result" about={log.truncated && "Only the start of a large value is kept."}>
          {log.result === undefined ? <p className="muted">There was none.</p> : <Tree value={log.result} />}
        </Card>
      </div>
      <div className="card">
        <ConsoleOutput entries={log.consoleOutput} />
      </div>
    </>
  );
}
