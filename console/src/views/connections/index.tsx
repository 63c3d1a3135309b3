import { useInfiniteQuery } from "@tanstack/react-query";
import { cursorPagesQuery } from "../../api/queries";
import { time } from "../../format";
import { href, Link, useRoute } from "../../router";
import { Empty, Loaded, Page } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { Status } from "../../ui/status";
import { Table } from "../../ui/table";
import { AddConnector } from "./add";
import { ConnectorPage, KINDS } from "./connector";

export function Connections() {
  const [, name] = useRoute().segments;
  return name ? <ConnectorPage key={name} name={name} /> : <ConnectorList />;
}

function ConnectorList() {
  const connectors = useInfiniteQuery(cursorPagesQuery("GET /api/connectors", {}));
  return (
    <Page title="Connections" about="The servers, packages and tools that this workspace checks.">
      <AddConnector />
      <div className="card">
        <Loaded of={connectors}>
          {({ data }) => (
            <Table
              rows={data}
              id={(row) => row.name}
              empty={
                <Empty title="No connectors yet">
                  Add one above, or <Link to={href(["editor"])}>write a tool in JavaScript</Link>.
                </Empty>
              }
              columns={{
                Connector: ({ name }) => <Link to={href(["connections", name])}>{name}</Link>,
                Verdict: ({ lastRun }) => <Status of={lastRun?.verdict ?? "not_run"} />,
                Kind: ({ kind }) => KINDS[kind] ?? kind,
                Version: (row) => (
                  <>
                    {row.activeVersion} {row.draftVersion && <Status of="draft" />}
                  </>
                ),
                Changed: ({ updatedAt }) => time(updatedAt),
              }}
            />
          )}
        </Loaded>
        <Pagination query={connectors} />
      </div>
    </Page>
  );
}
