import { useInfiniteQuery } from "@tanstack/react-query";
import type { FormEvent } from "react";
import { apiUrl, type Api } from "../../api/client";
import { cursorPagesQuery } from "../../api/queries";
import { formatDuration, formatTime, humanize } from "../../format";
import { href, Link, navigate, useRoute } from "../../router";
import { DayCharts, useLastDay } from "../../ui/chart";
import { Button, Input, Select } from "../../ui/controls";
import { EmptyState, Page, QueryResult } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { StatusBadge } from "../../ui/status-badge";
import { Table } from "../../ui/table";
import { LogPage } from "./log";

const STATUSES: Api["CallStatus"][] = ["success", "error", "timeout"];
const SOURCES: Api["ExecutionSource"][] = [
  "api",
  "console",
  "gateway",
  "run",
  "test",
  "executor",
  "recheck",
  "explore",
];
const withAnyOption = (names: string[]): [string, string][] => [
  ["", "Any"],
  ...names.map((name): [string, string] => [name, humanize(name)]),
];

/** Converts the local time in a `datetime-local` field to UTC. */
const toUtc = (local?: string, plusMs = 0) =>
  local ? (new Date(Date.parse(local) + plusMs).toJSON() ?? undefined) : undefined;

/** The field "To" names a minute, and includes all of it. */
const MINUTE_MS = 60_000;

export function Logs() {
  const [, id] = useRoute().segments;
  return id ? <LogPage key={id} id={id} /> : <LogList />;
}

function LogList() {
  const { connector, tool, text, run, from, to, ...query } = useRoute().query;
  const status = STATUSES.find((option) => option === query.status);
  const source = SOURCES.find((option) => option === query.source);
  const names = { connector, tool, partial: Boolean(connector || tool) || undefined };
  const filter = { ...names, text, run, status, source, since: toUtc(from), until: toUtc(to, MINUTE_MS) };
  const key = JSON.stringify(filter);
  const logs = useInfiniteQuery(cursorPagesQuery("GET /api/executions", { ...filter, limit: 50 }));
  const day = useLastDay(names);
  function apply(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    navigate(href(["logs"], { run, ...Object.fromEntries(new FormData(event.currentTarget)) }));
  }
  const exports = (["csv", "jsonl"] as const).map((format) => (
    <a key={format} className="button" download href={apiUrl("GET /api/executions/export", { ...filter, format })}>
      Export {format.toUpperCase()}
    </a>
  ));
  const empty =
    key === "{}" ? (
      <EmptyState title="No calls yet">
        Call a tool in the <Link to={href(["workbench"])}>workbench</Link>.
      </EmptyState>
    ) : (
      <EmptyState title="No matching logs">
        <Link to={href(["logs"])}>Clear the filters</Link> to see all logs.
      </EmptyState>
    );
  return (
    <Page
      title="Execution logs"
      description={run ? "The calls of one run." : "All calls, from every source."}
      actions={exports}
    >
      <DayCharts day={day} />
      <div className="card">
        <form key={key} className="filters" role="search" onSubmit={apply}>
          <Input label="Text" name="text" type="search" defaultValue={text} />
          <Input label="Connector" name="connector" defaultValue={connector} />
          <Input label="Tool" name="tool" defaultValue={tool} />
          <Select label="Status" name="status" options={withAnyOption(STATUSES)} defaultValue={status} />
          <Select label="Source" name="source" options={withAnyOption(SOURCES)} defaultValue={source} />
          <Input label="From" name="from" type="datetime-local" defaultValue={from} />
          <Input label="To" name="to" type="datetime-local" defaultValue={to} />
          <Button type="submit">Filter</Button>
        </form>
        <QueryResult query={logs}>
          {({ data }) => (
            <Table
              rows={data}
              rowKey={(log) => log.id}
              empty={empty}
              columns={{
                Tool: (log) => <Link to={href(["logs", log.id])}>{log.tool}</Link>,
                Status: (log) => <StatusBadge status={log.status} />,
                Connector: (log) => log.connector,
                Started: (log) => formatTime(log.startedAt),
                Duration: (log) => formatDuration(log.durationMs),
                Source: (log) => humanize(log.source),
                Error: (log) => <span className="truncated">{log.error?.message.slice(0, 300)}</span>,
              }}
            />
          )}
        </QueryResult>
        <Pagination query={logs} />
      </div>
    </Page>
  );
}
