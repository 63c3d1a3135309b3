import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Api } from "../../api/client";
import { useHasRole } from "../../api/identity";
import { apiQuery } from "../../api/queries";
import { JsonInput } from "../../form/json-input";
import { asRecord, formatTime } from "../../format";
import { href, Link, navigate, useRoute } from "../../router";
import { ActionButton, Checkbox, Form } from "../../ui/controls";
import { Card, ErrorMessage, Page, QueryResult, TabLinks } from "../../ui/page";
import { StatusBadge } from "../../ui/status-badge";
import { Explore } from "../explore";
import { Drift } from "../explore/drift";
import { StartRunButton } from "../runs/start-run-button";
import { CredentialUses } from "./credential-uses";
import { Fixtures } from "./fixtures";
import { TestAccount } from "./test-account";
import { Versions } from "./versions";

export const KIND_LABELS: Record<string, string> = {
  url: "MCP server",
  command: "MCP command",
  code: "JavaScript tool",
  npm: "npm package",
};

const TABS = [
  ["", "Checks"],
  ["explore", "Explore"],
  ["drift", "Drift"],
  ["definition", "Definition and versions"],
] as const;

export function ConnectorPage({ name }: { name: string }) {
  const [, , tab] = useRoute().segments;
  const connector = useQuery(apiQuery("GET /api/connectors/{name}", { name }));
  const { kind = "", lastRun, readOnly } = connector.data ?? {};
  const description = (
    <>
      {lastRun && (
        <Link to={href(["runs", lastRun.id])} title="Open the last run">
          <StatusBadge status={lastRun.verdict} />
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

function Monitoring({ connector: { name, readOnly } }: { connector: Api["Connector"] }) {
  const monitoring = useQuery(apiQuery("GET /api/connectors/{name}/monitoring", { name })).data;
  const canEdit = useHasRole("editor");
  const autoCheck = useMutation({
    mutationFn: (enabled: boolean) => api("PUT /api/connectors/{name}/auto-check", { name }, { enabled }),
  });
  const mute = (duration?: string) => api("POST /api/connectors/{name}/mute", { name }, { for: duration });
  return (
    <Card
      title="Monitoring"
      description={
        monitoring?.nextRunAt ? `The next check is at ${formatTime(monitoring.nextRunAt)}.` : "No check is scheduled."
      }
    >
      <div className="row">
        <span className="grow">
          <Checkbox
            label="Auto-check nightly"
            role="switch"
            checked={monitoring?.autoCheck ?? false}
            disabled={!monitoring || readOnly || !canEdit}
            onChange={({ target }) => autoCheck.mutate(target.checked)}
          />
        </span>
        {monitoring?.mutedUntil ? (
          <ActionButton action={() => mute()}>Unmute (muted until {formatTime(monitoring.mutedUntil)})</ActionButton>
        ) : (
          <ActionButton action={() => mute("24h")}>Mute alerts for a day</ActionButton>
        )}
      </div>
      <ErrorMessage error={autoCheck.error} />
    </Card>
  );
}

function Definition({ connector }: { connector: Api["Connector"] }) {
  const { name } = connector;
  const [edit, setEdit] = useState<{ value: unknown; base: number }>();
  const base = edit?.base ?? connector.latestVersion;
  async function save() {
    const saved = await api(
      "PUT /api/connectors/{name}",
      { name, base_version: base },
      asRecord(edit ? edit.value : connector.definition),
    );
    setEdit(undefined);
    const missing = saved.missingSecrets.length ? ` Missing secrets: ${saved.missingSecrets.join(", ")}.` : "";
    const pending = saved.pendingUses.length ? " An admin must allow its credentials on the Checks tab." : "";
    return `Saved as version ${saved.version}.${missing}${pending}`;
  }
  async function remove() {
    await api("DELETE /api/connectors/{name}", { name });
    navigate(href(["connections"]));
  }
  return (
    <Card
      title="Definition"
      description="Uses the same keys as a suite file."
      actions={
        <ActionButton action={remove} confirm={`Delete ${name}, with its versions and health history?`}>
          Delete
        </ActionButton>
      }
    >
      <Form submitLabel="Save" onSubmit={save}>
        <div className="field">
          <JsonInput
            aria-label="Definition as JSON"
            value={edit ? edit.value : connector.definition}
            onValue={(value) => setEdit({ value, base })}
          />
        </div>
      </Form>
    </Card>
  );
}
