import type { Api } from "../../api/client";
import { SchemaForm } from "../../form/schema-form";
import { asRecord, pluralize } from "../../format";
import { useKeptState } from "../../kept-state";
import { href, Link } from "../../router";
import { Form } from "../../ui/controls";
import { Card } from "../../ui/page";
import { FixtureList } from "./fixture-list";
import { OTHER_CHECKS_SCHEMA } from "./fixture-schemas";
import { updateFixtures } from "./saving";
import { ConflictNote, DiscardButton, useUnsavedEdit, type Edit } from "./unsaved-edit";

export function Fixtures({ connector }: { connector: Api["Connector"] }) {
  const key = `fixtures ${connector.name}`;
  const edit = useUnsavedEdit({
    key,
    state: useKeptState<Edit<Api["Fixtures"]>>(key),
    stored: connector.definition.fixtures ?? {},
    update: (change) => updateFixtures(connector.name, change),
  });
  const { calls = [], scenarios = [], identity, widgets, channel } = edit.value;
  const noOtherChecks = { identity: undefined, widgets: undefined, channel: undefined };
  return (
    <Card
      title="Fixtures"
      description="Calls and their expected results. The quickest way to add one is to save a call in the workbench."
      actions={
        <>
          <DiscardButton edit={edit} />
          {scenarios.length > 0 && (
            <Link to={href(["connections", connector.name, "scenarios"])}>
              {pluralize(scenarios.length, "scenario")}
            </Link>
          )}
        </>
      }
    >
      <Form submitLabel="Save fixtures" onSubmit={() => edit.save()}>
        <FixtureList connector={connector} calls={calls} onChange={(calls) => edit.change({ ...edit.value, calls })} />
        <SchemaForm
          label="Other checks"
          schema={OTHER_CHECKS_SCHEMA}
          value={{ identity, widgets, channel }}
          onChange={(checks) => edit.change({ ...edit.value, ...noOtherChecks, ...asRecord(checks) })}
        />
      </Form>
      <ConflictNote edit={edit} />
    </Card>
  );
}
