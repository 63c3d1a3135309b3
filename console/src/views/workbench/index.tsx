import { skipToken, useQuery, useQueryClient } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import type { Api } from "../../api/client";
import { allPagesQuery, apiQuery } from "../../api/queries";
import { humanize } from "../../format";
import { href, Link, navigate, useRoute } from "../../router";
import { Button, Input, Select } from "../../ui/controls";
import { EmptyState, Page, QueryResult } from "../../ui/page";
import { ShowMoreList } from "../../ui/show-more-list";
import { CallPanel } from "./call-panel";
import { capabilitiesOf } from "./capabilities";

const CAPABILITIES_ROUTE = "GET /api/connectors/{name}/capabilities";

export function Workbench() {
  const [, requestedName] = useRoute().segments;
  const connectors = useQuery(allPagesQuery("GET /api/connectors", {}));
  const queryClient = useQueryClient();
  const refresh = () => queryClient.resetQueries({ queryKey: [CAPABILITIES_ROUTE] });
  const names = connectors.data?.map(({ name }) => name) ?? [];
  const name = requestedName ?? names[0];
  const picker = name && (
    <>
      <select
        className="picker"
        aria-label="Connector"
        value={name}
        onChange={({ target }) => navigate(href(["workbench", target.value]))}
      >
        {names.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <Button onClick={refresh}>Refresh</Button>
    </>
  );
  return (
    <Page
      title="Workbench"
      description="Call a tool, inspect the protocol messages, and save the call as a fixture."
      actions={picker}
    >
      <QueryResult query={connectors}>
        {() =>
          name ? (
            <ConnectorWorkbench key={name} name={name} />
          ) : (
            <EmptyState title="No connectors yet">
              <Link to={href(["connections"])}>Add a connector</Link> first.
            </EmptyState>
          )
        }
      </QueryResult>
    </Page>
  );
}

function ConnectorWorkbench({ name }: { name: string }) {
  const connector = useQuery(apiQuery("GET /api/connectors/{name}", { name }));
  const capabilities = useQuery(
    apiQuery(CAPABILITIES_ROUTE, connector.data ? { name, draft: connector.data.activeVersion == null } : skipToken),
  );
  return (
    <QueryResult query={connector}>
      {(connector) => (
        <QueryResult query={capabilities}>
          {(capabilities) => <Catalog connector={connector} capabilities={capabilities} />}
        </QueryResult>
      )}
    </QueryResult>
  );
}

function Catalog({ connector, capabilities }: { connector: Api["Connector"]; capabilities: Api["Capabilities"] }) {
  const { query } = useRoute();
  const all = useMemo(() => capabilitiesOf(capabilities), [capabilities]);
  const selected = all.find(({ kind, name }) => query[kind] === name) ?? (all.length === 1 ? all[0] : undefined);
  const kinds = [...new Set(all.map(({ kind }) => kind))];
  const [kind, setKind] = useState<string | undefined>(selected?.kind ?? kinds[0]);
  const [search, setSearch] = useState("");
  const matching = all.filter(
    (capability) =>
      capability.kind === kind &&
      `${capability.name} ${capability.description}`.toLowerCase().includes(search.toLowerCase()),
  );
  const countOf = (kind: string) => all.filter((capability) => capability.kind === kind).length;
  return (
    <div className="workbench">
      <div className="card catalog">
        {kinds.length > 1 && (
          <Select
            label="Show"
            value={kind}
            options={kinds.map((kind) => [kind, `${humanize(kind)}s (${countOf(kind)})`])}
            onChange={({ target }) => setKind(target.value)}
          />
        )}
        <Input label="Search" type="search" value={search} onChange={({ target }) => setSearch(target.value)} />
        <nav className="menu" aria-label="Capabilities">
          <ShowMoreList items={matching}>
            {(capability, index) => (
              <Link
                key={index}
                to={href(["workbench", connector.name], { [capability.kind]: capability.name })}
                aria-current={capability === selected ? "page" : undefined}
              >
                {capability.name}
              </Link>
            )}
          </ShowMoreList>
          {matching.length === 0 && <p className="muted">Nothing found.</p>}
        </nav>
      </div>
      {selected ? (
        <CallPanel key={`${selected.kind}/${selected.name}`} connector={connector} capability={selected} />
      ) : (
        <EmptyState title="Select a tool, prompt or resource">
          Its form, its result and the wire transcript appear here, side by side.
        </EmptyState>
      )}
    </div>
  );
}
