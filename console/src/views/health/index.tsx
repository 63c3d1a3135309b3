import { useInfiniteQuery } from "@tanstack/react-query";
import { pagesQuery } from "../../api/queries";
import { formatTime } from "../../format";
import { useKeptState } from "../../kept-state";
import { href, Link, useRoute } from "../../router";
import { Checkbox, SearchBox } from "../../ui/controls";
import { Card, EmptyState, Page, QueryResult } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { StatusBadge } from "../../ui/status-badge";
import { Table } from "../../ui/table";
import { Rules, UnrecognisedErrors } from "./rules";
import { ExecutionBadge, formatPercent, ToolPage } from "./tool";

const PAGE_SIZE = 25;

export function Health() {
  const [, id] = useRoute().segments;
  return id ? (
    <ToolPage key={id} id={id} />
  ) : (
    <Page
      title="Health"
      description="Whether each tool loads and runs, based on all of its executions. To check that its results are correct, use fixtures."
    >
      <UnrecognisedErrors />
      <Tools />
      <Rules />
    </Page>
  );
}

function Tools() {
  const [search = "", setSearch] = useKeptState<string>("health search");
  const [onlyBroken = false, setOnlyBroken] = useKeptState<boolean>("health only broken");
  const filter = { q: search, broken: onlyBroken || undefined, limit: PAGE_SIZE };
  const tools = useInfiniteQuery(
    pagesQuery("GET /api/tools", filter, (page, { offset }) =>
      page.pagination.hasMore ? { ...filter, offset: (offset ?? 0) + PAGE_SIZE } : undefined,
    ),
  );
  return (
    <Card
      title="Tools"
      actions={
        <>
          <Checkbox label="Only broken" checked={onlyBroken} onChange={({ target }) => setOnlyBroken(target.checked)} />
          <SearchBox label="Search tools" value={search} onChange={setSearch} />
        </>
      }
    >
      <QueryResult query={tools}>
        {({ data }) => (
          <Table
            rows={data}
            rowKey={(tool) => tool.id}
            empty={
              search || onlyBroken ? (
                <EmptyState title="No matching tools">Clear the filter to see all tools.</EmptyState>
              ) : (
                <EmptyState title="No tools yet">
                  A tool appears once its <Link to={href(["connections"])}>connector</Link> has been listed or checked.
                </EmptyState>
              )
            }
            columns={{
              Tool: (tool) => <Link to={href(["tool-health", tool.id])}>{tool.name}</Link>,
              Source: (tool) => tool.connector ?? tool.package.npmPackageName,
              Status: (tool) => (
                <>
                  <StatusBadge status={tool.status} /> {tool.flaky && <StatusBadge status="flaky" />}
                </>
              ),
              Import: (tool) => <StatusBadge status={tool.importHealth} />,
              Execution: (tool) => <ExecutionBadge tool={tool} />,
              Confidence: (tool) => formatPercent(tool.confidence),
              "Last checked": (tool) => tool.lastHealthCheck && formatTime(tool.lastHealthCheck),
            }}
          />
        )}
      </QueryResult>
      <Pagination query={tools} />
    </Card>
  );
}
