import { useState } from "react";
import { api, type Api } from "../../api/client";
import { Editor } from "../../editor";
import { JsonInput } from "../../form/json-input";
import { record, text } from "../../format";
import { href, Link, navigate } from "../../router";
import { useSessionState } from "../../session-state";
import { Button, Form, Input } from "../../ui/controls";
import { Card } from "../../ui/page";
import { Fold } from "../../ui/value";
import { Uses } from "../connections/uses";
import { Versions } from "../connections/versions";
import { Trial, useTestRun } from "./trial";
import { marksOf, Remarks, useValidation } from "./validation";

const STARTER: Api["Definition"] = {
  code: `async function execute(params, config) {
  const name = params.name ?? "world";
  console.log("Greeting", name);
  return { greeting: \`Hello, \${name}\` };
}
`,
  parameters: { type: "object", properties: { name: { type: "string" } } },
};

/** What is not saved yet, and the version that it was begun from. */
type Edit = { changes: Api["Definition"]; base: number } | null;

export function Tool({ connector }: { connector?: Api["Connector"] }) {
  const [edit, setEdit] = useSessionState<Edit>(`edit ${href([connector?.name ?? ""])}`, null);
  const [restored, setRestored] = useState(0);
  // Somebody else's save does not change the text under the cursor. It makes the next save a conflict.
  const [opened, setOpened] = useState(connector);
  const base = edit?.base ?? opened?.latestVersion ?? 0;
  const definition = { ...(opened?.definition ?? STARTER), ...edit?.changes };
  const change = (changes: Api["Definition"]) => setEdit({ changes: { ...edit?.changes, ...changes }, base });
  const code = text(definition.code);
  const validation = useValidation(code);
  const trial = useTestRun();
  const thrown = trial.data?.error?.line ? [{ ...trial.data.error, severity: "error" as const }] : [];

  async function save(field: (name: string) => string) {
    const name = connector?.name ?? field("name");
    const saved = await api("PUT /api/connectors/{name}", { name, draft: true, base_version: base }, definition);
    continueFrom(saved);
    if (!connector) navigate(href(["editor", name]));
    return `Saved as version ${saved.version}.`;
  }
  function continueFrom(saved?: Api["Connector"]) {
    setEdit(null);
    setOpened(saved);
  }
  function replaceWith(saved?: Api["Connector"]) {
    continueFrom(saved);
    setRestored(restored + 1);
  }

  const actions = (
    <>
      {(edit || base !== (connector?.latestVersion ?? 0)) && (
        <Button className="slim" onClick={() => confirm("Discard what is not saved?") && replaceWith(connector)}>
          Discard changes
        </Button>
      )}
      {connector && <Link to={href(["connections", connector.name])}>Its fixtures</Link>}
    </>
  );
  return (
    <div className="halves">
      <div className="stack tall">
        <Card title="Code" actions={actions}>
          <Editor
            key={restored}
            label="Code"
            value={code}
            onChange={(code) => change({ code })}
            marks={[...marksOf(validation), ...thrown]}
          />
          <Remarks validation={validation} />
          <Form submit="Save draft" onSubmit={save}>
            <div className="stack">
              {!connector && <Input label="Tool name" name="name" required />}
              <Input
                label="Description"
                value={text(definition.description)}
                onChange={({ target }) => change({ description: target.value })}
              />
              <Fold summary="Parameter schema">
                <JsonInput
                  aria-label="Parameter schema"
                  value={definition.parameters}
                  onValue={(value) => change({ parameters: value === undefined ? value : record(value) })}
                />
              </Fold>
            </div>
          </Form>
        </Card>
        {connector && <Uses name={connector.name} />}
        {connector && <Versions connector={connector} onRestored={replaceWith} />}
      </div>
      <Trial code={code} schema={definition.parameters ?? {}} trial={trial} />
    </div>
  );
}
