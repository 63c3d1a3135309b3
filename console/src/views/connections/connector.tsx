import { useQuery } from "@tanstack/react-query";
import type { Api } from "../../api/client";
import { apiQuery } from "../../api/queries";
import { href, Link, useRoute } from "../../router";
import { Page, QueryResult, TabLinks } from "../../ui/page";
import { Explore } from "../explore";
import { Drift } from "../explore/drift";
import { StartRunButton } from "../runs/start-run-button";
import { Badge } from "./badge";
import { CredentialUses } from "./credential-uses";
import { Definition } from "./definition";
import { Fixtures } from "./fixtures";
import { Monitoring } from "./monitoring";
import { Scenarios } from "./scenarios";
import { TestAccount } from "./test-account";
import { ConnectorVerdict, knownRun } from "./verdict";
import { Versions } from "./versions";

export const KIND_LABELS: Record<string, string> = {
  url: "MCP server",
  command: "MCP command",
  code: "JavaScript tool",
  npm: "npm package",
};

const TABS = [
  ["", "Checks"],
  ["scenarios", "Scenarios"],
  ["explore", "Explore"],
  ["drift", "Drift"],
  ["definition", "Definition and versions"],
] as const;

export function ConnectorPage({ name }: { name: string }) {
  const [, , tab] = useRoute().segments;
  const connector = useQuery(apiQuery("GET /api/connectors/{name}", { name }));
  const { kind = "", readOnly } = connector.data ?? {};
  const run = connector.data && knownRun(connector.data);
  const description = (
    <>
      {connector.data && run && (
        <Link to={href(["runs", run.id])} title="Open the last run">
          <ConnectorVerdict connector={connector.data} />
        </Link>
      )}{" "}
      {KIND_LABELS[kind] ?? kind}
      {readOnly && ". Read-only: to change it, edit its suite file."}
    </>
  );
  const actions = connector.data && (
    <>
      {kind === "code" && (
        <Link className="button" to={href(["editor", name])}>
          Edit code
        </Link>
      )}
      <Link className="button" to={href(["runs"], { connector: name })}>
        View runs
      </Link>
      <Link className="button" to={href(["workbench", name])}>
        Open in workbench
      </Link>
      <StartRunButton connector={name} />
    </>
  );
  const links = TABS.map(([path, label]): [string, string] => [
    label,
    href(["connections", name, path].filter(Boolean)),
  ]);
  function content(connector: Api["Connector"]) {
    if (tab === "scenarios") return <Scenarios connector={connector} />;
    if (tab === "explore") return <Explore connector={connector} />;
    if (tab === "drift") return <Drift name={name} />;
    if (tab === "definition")
      return (
        <div className="two-columns">
          <Definition connector={connector} />
          <Versions connector={connector} />
        </div>
      );
    return (
      <div className="two-columns">
        <Fixtures connector={connector} />
        <div className="stack">
          <CredentialUses name={name} />
          <Monitoring connector={connector} />
          {kind === "url" && <TestAccount connector={connector} />}
          <Badge name={name} />
        </div>
      </div>
    );
  }
  return (
    <Page title={name} description={description} actions={actions}>
      <TabLinks
        links={links}
        current={Math.max(
          0,
          TABS.findIndex(([path]) => path === tab),
        )}
      />
      <QueryResult query={connector}>{content}</QueryResult>
    </Page>
  );
}
