import { useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { pagesQuery } from "../../api/queries";
import { time } from "../../format";
import { href, Link, useRoute } from "../../router";
import { Check } from "../../ui/controls";
import { Card, Empty, Loaded, Page } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { Status } from "../../ui/status";
import { Table } from "../../ui/table";
import { Rules, Unrecognised } from "./rules";
import { percent, ToolPage } from "./tool";

const PAGE = 25;

export function Health() {
  const [, id] = useRoute().segments;
  return id ? (
    <ToolPage key={id} id={id} />
  ) : (
    <Page
      title="Health"
      about="Whether each tool loads and runs, from all of its executions. Whether its answers are right is for its fixtures to say."
    >
      <Unrecognised />
      <Tools />
      <Rules />
    </Page>
  );
}

function Tools() {
  const [q, setQuery] = useState("");
  const [broken, setBroken] = useState(false);
  const filter = { q, broken: broken || undefined, limit: PAGE };
  const tools = useInfiniteQuery(
    pagesQuery("GET /api/tools", filter, (page, { offset }) =>
      page.pagination.hasMore ? { ...filter, offset: (offset ?? 0) + PAGE } : undefined,
    ),
  );
  return (
    <Card
      title="Tools"
      actions={
        <>
          <Check label="Only broken" checked={broken} onChange={({ target }) => setBroken(target.checked)} />
          <input
            className="picker"
            type="search"
            aria-label="Search tools"
            placeholder="Search"
            value={q}
            onChange={({ target }) => setQuery(target.value)}
          />
        </>
      }
    >
      <Loaded of={tools}>
        {({ data }) => (
          <Table
            rows={data}
            id={(tool) => tool.id}
            empty={
              q || broken ? (
                <Empty title="No tool matches">Clear the filter to see them all.</Empty>
              ) : (
                <Empty title="No tools yet">
                  A tool appears once its <Link to={href(["connections"])}>connector</Link> has been listed or checked.
                </Empty>
              )
            }
            columns={{
              Tool: (tool) => <Link to={href(["tool-health", tool.id])}>{tool.name}</Link>,
              From: (tool) => tool.connector ?? tool.package.npmPackageName,
              Status: (tool) => (
                <>
                  <Status of={tool.status} /> {tool.flaky && <Status of="flaky" />}
                </>
              ),
              Import: (tool) => <Status of={tool.importHealth} />,
              Execution: (tool) => <Status of={tool.executionHealth} />,
              Confidence: (tool) => percent(tool.confidence),
              Checked: (tool) => tool.lastHealthCheck && time(tool.lastHealthCheck),
            }}
          />
        )}
      </Loaded>
      <Pagination query={tools} />
    </Card>
  );
}
