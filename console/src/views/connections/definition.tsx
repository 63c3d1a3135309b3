import { api, type Api } from "../../api/client";
import { JsonInput } from "../../form/json-input";
import { asRecord } from "../../format";
import { useKeptState } from "../../kept-state";
import { href, navigate } from "../../router";
import { ActionButton, Form } from "../../ui/controls";
import { Card } from "../../ui/page";
import { updateDefinition } from "./saving";
import { ConflictNote, DiscardButton, useUnsavedEdit, type Edit } from "./unsaved-edit";

export function Definition({ connector }: { connector: Api["Connector"] }) {
  const { name, version, activeVersion } = connector;
  const key = `definition ${name}`;
  const edit = useUnsavedEdit<unknown>({
    key,
    state: useKeptState<Edit<unknown>>(key),
    stored: connector.definition,
    update: (change) => updateDefinition(name, (latest) => asRecord(change(latest))),
  });
  async function remove() {
    await api("DELETE /api/connectors/{name}", { name });
    edit.discard();
    navigate(href(["connections"]));
  }
  const actions = (
    <>
      <DiscardButton edit={edit} />
      {activeVersion != null && (
        <ActionButton
          action={() => api("POST /api/connectors/{name}/deactivate", { name })}
          confirm={`Deactivate ${name}? It is not checked or published until you activate it again.`}
        >
          Deactivate
        </ActionButton>
      )}
      <ActionButton action={remove} confirm={`Delete ${name}, with its versions and health history?`}>
        Delete
      </ActionButton>
    </>
  );
  return (
    <Card
      title="Definition"
      description={`Version ${version}, ${version === activeVersion ? "which is active" : "the draft"}. It has the same keys as a suite file.`}
      actions={actions}
    >
      <Form submitLabel="Save" onSubmit={() => edit.save()}>
        <div className="field">
          <JsonInput aria-label="Definition as JSON" required value={edit.value} onValue={edit.change} />
        </div>
      </Form>
      <ConflictNote edit={edit} />
    </Card>
  );
}
