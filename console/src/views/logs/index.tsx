import { useInfiniteQuery } from "@tanstack/react-query";
import type { FormEvent } from "react";
import { address, type Api } from "../../api/client";
import { cursorPagesQuery } from "../../api/queries";
import { duration, time, words } from "../../format";
import { href, Link, navigate, useRoute } from "../../router";
import { DayCharts, useDay } from "../../ui/chart";
import { Button, Input, Select } from "../../ui/controls";
import { Empty, Loaded, Page } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { Status } from "../../ui/status";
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
const orAny = (names: string[]): [string, string][] => [
  ["", "Any"],
  ...names.map((name): [string, string] => [name, words(name)]),
];

/** From the reader's own clock, as a `datetime-local` field gives it. */
const instant = (local?: string) => (local ? (new Date(local).toJSON() ?? undefined) : undefined);

export function Logs() {
  const [, id] = useRoute().segments;
  return id ? <LogPage key={id} id={id} /> : <LogList />;
}

function LogList() {
  const { connector, tool, text, run, from, to, ...query } = useRoute().query;
  const [status, source] = [STATUSES.find((one) => one === query.status), SOURCES.find((one) => one === query.source)];
  const filter = { connector, tool, text, run, status, source, since: instant(from), until: instant(to) };
  const key = JSON.stringify(filter);
  const logs = useInfiniteQuery(cursorPagesQuery("GET /api/executions", { ...filter, limit: 50 }));
  const day = useDay({ connector, tool });
  function apply(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    navigate(href(["logs"], { run, ...Object.fromEntries(new FormData(event.currentTarget)) }));
  }
  const exports = (["csv", "jsonl"] as const).map((format) => (
    <a key={format} className="button" download href={address("GET /api/executions/export", { ...filter, format })}>
      Export {format.toUpperCase()}
    </a>
  ));
  const empty =
    key === "{}" ? (
      <Empty title="No calls yet">
        Make one in the <Link to={href(["workbench"])}>workbench</Link>.
      </Empty>
    ) : (
      <Empty title="No log matches">
        <Link to={href(["logs"])}>Clear the filters</Link> to see them all.
      </Empty>
    );
  return (
    <Page
      title="Execution logs"
      about={run ? "The calls of one run." : "Every call, whoever made it."}
      actions={exports}
    >
      <DayCharts day={day} />
      <div className="card">
        <form key={key} className="filters" role="search" onSubmit={apply}>
          <Input label="Text" name="text" type="search" defaultValue={text} />
          <Input label="Connector" name="connector" defaultValue={connector} />
          <Input label="Tool" name="tool" defaultValue={tool} />
          <Select label="Status" name="status" options={orAny(STATUSES)} defaultValue={status} />
          <Select label="Source" name="source" options={orAny(SOURCES)} defaultValue={source} />
          <Input label="From" name="from" type="datetime-local" defaultValue={from} />
          <Input label="To" name="to" type="datetime-local" defaultValue={to} />
          <Button type="submit">Filter</Button>
        </form>
        <Loaded of={logs}>
          {({ data }) => (
            <Table
              rows={data}
              id={(log) => log.id}
              empty={empty}
              columns={{
                Tool: (log) => <Link to={href(["logs", log.id])}>{log.tool}</Link>,
                Status: (log) => <Status of={log.status} />,
                Connector: (log) => log.connector,
                Started: (log) => time(log.startedAt),
                Took: (log) => duration(log.durationMs),
                Source: (log) => words(log.source),
                Error: (log) => <span className="clipped">{log.error?.message.slice(0, 300)}</span>,
              }}
            />
          )}
        </Loaded>
        <Pagination query={logs} />
      </div>
    </Page>
  );
}
