import { useApi } from "../../api/hooks";
import { time } from "../../format";
import { href, Link, useRoute } from "../../router";
import { Empty, Loaded, Page } from "../../ui/page";
import { Status } from "../../ui/status";
import { Table, usePages } from "../../ui/table";
import { AddConnector } from "./add";
import { ConnectorPage, KINDS } from "./connector";

export function Connections() {
  const [, name] = useRoute().segments;
  return name ? <ConnectorPage key={name} name={name} /> : <ConnectorList />;
}

function ConnectorList() {
  const pages = usePages();
  const connectors = useApi("GET /api/connectors", { cursor: pages.cursor }, ["setup", "runs"]);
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
                Kind: ({ kind }) => KINDS[kind] ?? kind,
                Verdict: ({ lastRun }) => <Status of={lastRun?.verdict ?? "not_run"} />,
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
        {pages.controls(connectors.data?.nextCursor)}
      </div>
    </Page>
  );
}
