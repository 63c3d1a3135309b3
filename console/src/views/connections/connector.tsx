import { useState } from "react";
import { api, type Api } from "../../api/client";
import { useAction, useApi } from "../../api/hooks";
import { useMay } from "../../api/identity";
import { JsonInput } from "../../form/json-input";
import { record, time } from "../../format";
import { href, Link, navigate, useRoute } from "../../router";
import { Action, Check, Form } from "../../ui/controls";
import { Card, Loaded, Page, Problem, Sections } from "../../ui/page";
import { Status } from "../../ui/status";
import { StartRun } from "../runs";
import { TestAccount } from "./account";
import { Fixtures } from "./fixtures";
import { Versions } from "./versions";

export const KINDS: Record<string, string> = {
  url: "MCP server",
  command: "MCP command",
  code: "JavaScript tool",
  npm: "npm package",
};

export function ConnectorPage({ name }: { name: string }) {
  const [, , part] = useRoute().segments;
  const connector = useApi("GET /api/connectors/{name}", { name }, ["setup", "runs"]);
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
  const links: [string, string][] = [
    ["Checks", href(["connections", name])],
    ["Definition and versions", href(["connections", name, "definition"])],
  ];
  return (
    <Page title={name} about={about} actions={actions}>
      <Sections links={links} current={part ? 1 : 0} />
      <Loaded of={connector}>
        {(connector) => (
          <div className="halves">
            {part ? <Definition connector={connector} /> : <Fixtures connector={connector} />}
            <div className="stack">
              {part ? <Versions connector={connector} /> : <Schedule connector={connector} />}
              {!part && kind === "url" && <TestAccount connector={connector} />}
            </div>
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function Schedule({ connector: { name, readOnly } }: { connector: Api["Connector"] }) {
  const monitoring = useApi("GET /api/connectors/{name}/monitoring", { name }, ["setup", "runs"]).data;
  const [change, mayEdit] = [useAction(), useMay("editor")];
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
            disabled={!monitoring || readOnly || !mayEdit}
            onChange={({ target }) =>
              change.run(() => api("PUT /api/connectors/{name}/auto-check", { name }, { enabled: target.checked }))
            }
          />
        </span>
        {monitoring?.mutedUntil ? (
          <Action run={() => mute()}>Unmute (muted until {time(monitoring.mutedUntil)})</Action>
        ) : (
          <Action run={() => mute("24h")}>Mute alerts for a day</Action>
        )}
      </div>
      <Problem error={change.error} />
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
    return `Saved as version ${saved.version}.${missing}`;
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
