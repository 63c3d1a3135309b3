import { useState } from "react";
import { useApi } from "../../api/hooks";
import { time } from "../../format";
import { href, Link, useRoute } from "../../router";
import { Card, Empty, Loaded, Page } from "../../ui/page";
import { Status } from "../../ui/status";
import { Table, usePages } from "../../ui/table";
import { Rules, Unrecognised } from "./rules";
import { percent, ToolPage } from "./tool";

const PAGE = 25;

export function Health() {
  const [, id] = useRoute().segments;
  return id ? (
    <ToolPage key={id} id={id} />
  ) : (
    <Page title="Health" about="Whether each tool's code works, from all of its executions.">
      <Tools />
      <Unrecognised />
      <Rules />
    </Page>
  );
}

function Tools() {
  const [q, setQuery] = useState("");
  const pages = usePages(q);
  const offset = Number(pages.cursor ?? 0);
  const tools = useApi("GET /api/tools", { q, offset, limit: PAGE }, ["setup", "health"]);
  return (
    <Card
      title="Tools"
      actions={
        <input
          type="search"
          aria-label="Search tools"
          placeholder="Search"
          value={q}
          onChange={({ target }) => setQuery(target.value)}
        />
      }
    >
      <Loaded of={tools}>
        {({ data }) => (
          <Table
            rows={data}
            id={(tool) => tool.id}
            empty={
              <Empty title="No tools here">
                A tool appears once its <Link to={href(["connections"])}>connector</Link> has been listed or checked.
              </Empty>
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
      {pages.controls(tools.data?.pagination.hasMore ? String(offset + PAGE) : null)}
    </Card>
  );
}
