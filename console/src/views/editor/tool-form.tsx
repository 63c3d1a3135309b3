import { useRef } from "react";
import { api, type Api } from "../../api/client";
import { Editor } from "../../editor";
import { FormSection } from "../../form/form-section";
import { JsonInput } from "../../form/json-input";
import { asRecord, asText } from "../../format";
import { setKept, useKeptState, useSessionState } from "../../kept-state";
import { href, Link, navigate } from "../../router";
import { Form, Input } from "../../ui/controls";
import { Card } from "../../ui/page";
import { CredentialUses } from "../connections/credential-uses";
import { describeSaved, showSaved, updateDraft } from "../connections/saving";
import { ConflictNote, DiscardButton, useUnsavedEdit, type Edit } from "../connections/unsaved-edit";
import { Versions } from "../connections/versions";
import { SecretBindings } from "./secret-bindings";
import { moveTestState, TestPanel, useTestRun } from "./test-panel";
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

export function ToolForm({ connector }: { connector?: Api["Connector"] }) {
  const name = connector?.name ?? "";
  const key = `code ${href([name])}`;
  const edit = useUnsavedEdit({
    key,
    state: useSessionState<Edit<Api["Definition"]>>(key),
    stored: connector?.definition ?? EXAMPLE_TOOL,
    update: (change) => updateDraft(name, change),
  });
  const [savedMessage, setSavedMessage] = useKeptState<string>(`saved ${name}`);
  const definition = edit.value;
  function change(changes: Api["Definition"]) {
    setSavedMessage(undefined);
    edit.change({ ...definition, ...changes });
  }
  const code = asText(definition.code);
  const validation = useValidation(code);
  const testRun = useTestRun(name);
  const thrown = testRun.variables?.code === code ? testRun.data?.error : undefined;
  const runtimeErrors = thrown?.line ? [{ ...thrown, severity: "error" as const }] : [];
  const schemaSection = useRef<HTMLDivElement>(null);

  async function save(field: (name: string) => string) {
    if (connector) return setSavedMessage(await edit.save());
    const params = { name: field("name"), draft: true, base_version: 0 };
    const saved = await showSaved(await api("PUT /api/connectors/{name}", params, definition), true);
    moveTestState(name, saved.name);
    setKept(`saved ${saved.name}`, describeSaved(saved));
    navigate(href(["editor", saved.name]));
    edit.discard();
  }
  function onRestored() {
    setSavedMessage(undefined);
    edit.discard();
  }

  const actions = (
    <>
      <DiscardButton edit={edit} />
      {connector && <Link to={href(["connections", name])}>Fixtures</Link>}
    </>
  );
  return (
    <div className="two-columns">
      <div className="stack code-column">
        <Card title="Code" actions={actions}>
          <Editor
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
                onChange={({ target }) => change({ description: target.value || undefined })}
              />
              <div ref={schemaSection}>
                <FormSection summary="Parameter schema">
                  <JsonInput
                    aria-label="Parameter schema"
                    value={definition.parameters}
                    onValue={(value) => change({ parameters: value === undefined ? value : asRecord(value) })}
                  />
                </FormSection>
              </div>
              <SecretBindings code={code} secrets={definition.secrets} onChange={(secrets) => change({ secrets })} />
            </div>
          </Form>
          {savedMessage && (
            <p role="status" className="muted">
              {savedMessage}
            </p>
          )}
          <ConflictNote edit={edit} />
        </Card>
        {connector && <CredentialUses name={name} />}
        {connector && <Versions connector={connector} hasUnsavedChanges={edit.isEdited} onRestored={onRestored} />}
      </div>
      <TestPanel
        name={name}
        definition={definition}
        testRun={testRun}
        checkSchema={() => schemaSection.current?.querySelector("textarea")?.reportValidity() ?? true}
      />
    </div>
  );
}
