import { skipToken, useQuery, useQueryClient } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import type { Api } from "../../api/client";
import { apiQuery } from "../../api/queries";
import { words } from "../../format";
import { href, Link, navigate, useRoute } from "../../router";
import { Button, Input, Select } from "../../ui/controls";
import { Empty, Loaded, Page } from "../../ui/page";
import { Some } from "../../ui/show-more-list";
import { Bench } from "./bench";
import { capabilitiesOf } from "./capabilities";

const CAPABILITIES_ROUTE = "GET /api/connectors/{name}/capabilities";

export function Workbench() {
  const [, asked] = useRoute().segments;
  const connectors = useQuery(apiQuery("GET /api/connectors", { limit: 1000 }));
  const queryClient = useQueryClient();
  const listAgain = () => queryClient.resetQueries({ queryKey: [CAPABILITIES_ROUTE] });
  const names = connectors.data?.data.map(({ name }) => name) ?? [];
  const name = asked ?? names[0];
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
      <Button onClick={listAgain}>List again</Button>
    </>
  );
  return (
    <Page title="Workbench" about="Make a call, read what went over the wire, and keep it as a test." actions={picker}>
      <Loaded of={connectors}>
        {() =>
          name ? (
            <Opened key={name} name={name} />
          ) : (
            <Empty title="There is nothing to call yet">
              <Link to={href(["connections"])}>Add a connector</Link> first.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function Opened({ name }: { name: string }) {
  const connector = useQuery(apiQuery("GET /api/connectors/{name}", { name }));
  const listed = useQuery(
    apiQuery(CAPABILITIES_ROUTE, connector.data ? { name, draft: connector.data.activeVersion == null } : skipToken),
  );
  return (
    <Loaded of={connector}>
      {(connector) => <Loaded of={listed}>{(listed) => <Catalog connector={connector} listed={listed} />}</Loaded>}
    </Loaded>
  );
}

function Catalog({ connector, listed }: { connector: Api["Connector"]; listed: Api["Capabilities"] }) {
  const { query } = useRoute();
  const all = useMemo(() => capabilitiesOf(listed), [listed]);
  const chosen = all.find(({ kind, name }) => query[kind] === name) ?? (all.length === 1 ? all[0] : undefined);
  const kinds = [...new Set(all.map(({ kind }) => kind))];
  const [kind, setKind] = useState<string | undefined>(chosen?.kind ?? kinds[0]);
  const [search, setSearch] = useState("");
  const found = all.filter(
    (one) => one.kind === kind && `${one.name} ${one.description}`.toLowerCase().includes(search.toLowerCase()),
  );
  const sizeOf = (kind: string) => all.filter((one) => one.kind === kind).length;
  return (
    <div className="bench">
      <div className="card catalog">
        {kinds.length > 1 && (
          <Select
            label="Show"
            value={kind}
            options={kinds.map((kind) => [kind, `${words(kind)}s (${sizeOf(kind)})`])}
            onChange={({ target }) => setKind(target.value)}
          />
        )}
        <Input label="Search" type="search" value={search} onChange={({ target }) => setSearch(target.value)} />
        <nav className="menu" aria-label="Capabilities">
          <Some of={found}>
            {(one, at) => (
              <Link
                key={at}
                to={href(["workbench", connector.name], { [one.kind]: one.name })}
                aria-current={one === chosen ? "page" : undefined}
              >
                {one.name}
              </Link>
            )}
          </Some>
          {found.length === 0 && <p className="muted">Nothing is listed.</p>}
        </nav>
      </div>
      {chosen ? (
        <Bench key={`${chosen.kind}/${chosen.name}`} connector={connector} capability={chosen} />
      ) : (
        <Empty title="Pick something to call">
          Its form, its result and the wire transcript appear here, side by side.
        </Empty>
      )}
    </div>
  );
}
