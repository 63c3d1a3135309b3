import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Api } from "../../api/client";
import { useMay } from "../../api/identity";
import { apiQuery } from "../../api/queries";
import { JsonInput } from "../../form/json-input";
import { record, time } from "../../format";
import { href, Link, navigate, useRoute } from "../../router";
import { Action, Check, Form } from "../../ui/controls";
import { Card, Loaded, Page, Problem, Sections } from "../../ui/page";
import { Status } from "../../ui/status";
import { Explore } from "../explore";
import { Drift } from "../explore/drift";
import { StartRun } from "../runs/start-run-button";
import { TestAccount } from "./account";
import { Fixtures } from "./fixtures";
import { Uses } from "./uses";
import { Versions } from "./versions";

export const KINDS: Record<string, string> = {
  url: "MCP server",
  command: "MCP command",
  code: "JavaScript tool",
  npm: "npm package",
};

const PARTS = [
  ["", "Checks"],
  ["explore", "Explore"],
  ["drift", "Drift"],
  ["definition", "Definition and versions"],
] as const;

export function ConnectorPage({ name }: { name: string }) {
  const [, , part] = useRoute().segments;
  const connector = useQuery(apiQuery("GET /api/connectors/{name}", { name }));
  const { kind = "", lastRun, readOnly } = connector.data ?? {};
  const about = (
    <>
      {lastRun && (
        <Link to={href(["runs", lastRun.id])} title="The last run">
          <Status of={lastRun.verdict} />
        </Link>
      )}{" "}
      {KINDS[kind] ?? kind}
      {readOnly && ". It follows a suite file, and is changed there."}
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
      <StartRun connector={name} />
    </>
  );
  const links = PARTS.map(([path, label]): [string, string] => [
    label,
    href(["connections", name, path].filter(Boolean)),
  ]);
  function content(connector: Api["Connector"]) {
    if (part === "explore") return <Explore connector={connector} />;
    if (part === "drift") return <Drift name={name} />;
    if (part === "definition")
      return (
        <div className="halves">
          <Definition connector={connector} />
          <Versions connector={connector} />
        </div>
      );
    return (
      <div className="halves">
        <Fixtures connector={connector} />
        <div className="stack">
          <Uses name={name} />
          <Schedule connector={connector} />
          {kind === "url" && <TestAccount connector={connector} />}
        </div>
      </div>
    );
  }
  return (
    <Page title={name} about={about} actions={actions}>
      <Sections
        links={links}
        current={Math.max(
          0,
          PARTS.findIndex(([path]) => path === part),
        )}
      />
      <Loaded of={connector}>{content}</Loaded>
    </Page>
  );
}

function Schedule({ connector: { name, readOnly } }: { connector: Api["Connector"] }) {
  const monitoring = useQuery(apiQuery("GET /api/connectors/{name}/monitoring", { name })).data;
  const canEdit = useMay("editor");
  const autoCheck = useMutation({
    mutationFn: (enabled: boolean) => api("PUT /api/connectors/{name}/auto-check", { name }, { enabled }),
  });
  const mute = (span?: string) => api("POST /api/connectors/{name}/mute", { name }, { for: span });
  return (
    <Card
      title="Monitoring"
      about={
        monitoring?.nextRunAt
          ? `The next check is at ${time(monitoring.nextRunAt)}.`
          : "It is checked only when somebody asks."
      }
    >
      <div className="row">
        <span className="grows">
          <Check
            label="Auto-check nightly"
            role="switch"
            checked={monitoring?.autoCheck ?? false}
            disabled={!monitoring || readOnly || !canEdit}
            onChange={({ target }) => autoCheck.mutate(target.checked)}
          />
        </span>
        {monitoring?.mutedUntil ? (
          <Action run={() => mute()}>Unmute (muted until {time(monitoring.mutedUntil)})</Action>
        ) : (
          <Action run={() => mute("24h")}>Mute alerts for a day</Action>
        )}
      </div>
      <Problem error={autoCheck.error} />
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
      record(edit ? edit.value : connector.definition),
    );
    setEdit(undefined);
    const missing = saved.missingSecrets.length ? ` It needs the secrets ${saved.missingSecrets.join(", ")}.` : "";
    const pending = saved.pendingUses.length ? " An admin must allow its credentials, under Checks." : "";
    return `Saved as version ${saved.version}.${missing}${pending}`;
  }
  async function remove() {
    await api("DELETE /api/connectors/{name}", { name });
    navigate(href(["connections"]));
  }
  return (
    <Card
      title="Definition"
      about="The same keys as in a suite file."
      actions={
        <Action run={remove} confirm={`Delete ${name}, with its versions and health?`}>
          Delete
        </Action>
      }
    >
      <Form submit="Save" onSubmit={save}>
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
