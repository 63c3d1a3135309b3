import { useState } from "react";
import { api, type Api } from "../../api/client";
import { Editor } from "../../editor";
import { JsonInput } from "../../form/json-input";
import { asRecord, asText } from "../../format";
import { href, Link, navigate } from "../../router";
import { useSessionState } from "../../session-state";
import { Button, Form, Input } from "../../ui/controls";
import { Collapsible } from "../../ui/data-display";
import { Card } from "../../ui/page";
import { CredentialUses } from "../connections/credential-uses";
import { Versions } from "../connections/versions";
import { TestPanel, useTestRun } from "./test-panel";
import { diagnosticsOf, useValidation, ValidationMessages } from "./validation";

const EXAMPLE_TOOL: Api["Definition"] = {
  code: `async function execute(params, config) {
  const name = params.name ?? "world";
  console.log("Greeting", name);
  return { greeting: \`Hello, \${name}\` };
}
`,
  parameters: { type: "object", properties: { name: { type: "string" } } },
};

/** The unsaved changes, and the version on which they are based. */
type UnsavedEdit = { changes: Api["Definition"]; base: number } | null;

export function ToolForm({ connector }: { connector?: Api["Connector"] }) {
  const [edit, setEdit] = useSessionState<UnsavedEdit>(`edit ${href([connector?.name ?? ""])}`, null);
  const [editorKey, setEditorKey] = useState(0);
  // If another user saves, the text in the editor does not change. The next save then reports a conflict.
  const [opened, setOpened] = useState(connector);
  const base = edit?.base ?? opened?.latestVersion ?? 0;
  const definition = { ...(opened?.definition ?? EXAMPLE_TOOL), ...edit?.changes };
  const change = (changes: Api["Definition"]) => setEdit({ changes: { ...edit?.changes, ...changes }, base });
  const code = asText(definition.code);
  const validation = useValidation(code);
  const testRun = useTestRun();
  const runtimeErrors = testRun.data?.error?.line ? [{ ...testRun.data.error, severity: "error" as const }] : [];

  async function save(field: (name: string) => string) {
    const name = connector?.name ?? field("name");
    const saved = await api("PUT /api/connectors/{name}", { name, draft: true, base_version: base }, definition);
    markSaved(saved);
    if (!connector) navigate(href(["editor", name]));
    return `Saved as version ${saved.version}.`;
  }
  function markSaved(saved?: Api["Connector"]) {
    setEdit(null);
    setOpened(saved);
  }
  function loadVersion(saved?: Api["Connector"]) {
    markSaved(saved);
    setEditorKey(editorKey + 1);
  }

  const actions = (
    <>
      {(edit || base !== (connector?.latestVersion ?? 0)) && (
        <Button className="compact" onClick={() => confirm("Discard unsaved changes?") && loadVersion(connector)}>
          Discard changes
        </Button>
      )}
      {connector && <Link to={href(["connections", connector.name])}>Fixtures</Link>}
    </>
  );
  return (
    <div className="two-columns">
      <div className="stack code-column">
        <Card title="Code" actions={actions}>
          <Editor
            key={editorKey}
            label="Code"
            value={code}
            onChange={(code) => change({ code })}
            diagnostics={[...diagnosticsOf(validation), ...runtimeErrors]}
          />
          <ValidationMessages validation={validation} />
          <Form submitLabel="Save draft" onSubmit={save}>
            <div className="stack">
              {!connector && <Input label="Tool name" name="name" required />}
              <Input
                label="Description"
                value={asText(definition.description)}
                onChange={({ target }) => change({ description: target.value })}
              />
              <Collapsible summary="Parameter schema">
                <JsonInput
                  aria-label="Parameter schema"
                  value={definition.parameters}
                  onValue={(value) => change({ parameters: value === undefined ? value : asRecord(value) })}
                />
              </Collapsible>
            </div>
          </Form>
        </Card>
        {connector && <CredentialUses name={connector.name} />}
        {connector && <Versions connector={connector} onRestored={loadVersion} />}
      </div>
      <TestPanel
        code={code}
        runtime={definition.runtime === "deno" ? "deno" : undefined}
        schema={definition.parameters ?? {}}
        testRun={testRun}
      />
    </div>
  );
}
