import type { Api } from "../../api/client";
import { pluralize } from "../../format";
import { ActionButton } from "../../ui/controls";
import { CopyYamlButton, YamlBlock } from "../../ui/yaml";
import { findFixture, fixtureCalls, updateCalls, type Fixture } from "../connections/fixture-calls";
import { SkippedItems, TaskReport } from "./task-card";

export function ProposedFixtures({
  connector,
  report,
}: {
  connector: Api["Connector"];
  report: Api["ConnectorReport"];
}) {
  const proposed = (report.fixtures ?? []) as Fixture[];
  if (proposed.length === 0)
    return (
      <>
        <p>No fixtures could be generated.</p>
        <TaskReport report={report} />
      </>
    );
  const missingFrom = (calls: Fixture[]) => proposed.filter((fixture) => !findFixture(calls, fixture));
  const missing = missingFrom(fixtureCalls(connector)).length;
  const add = () => updateCalls(connector.name, (calls) => [...calls, ...missingFrom(calls)]);
  return (
    <>
      <YamlBlock value={proposed} />
      <div className="row">
        {missing > 0 && (
          <ActionButton primary disabled={connector.readOnly} action={add}>
            Add {pluralize(missing, "fixture")}
          </ActionButton>
        )}
        <CopyYamlButton value={proposed} />
        <span className="muted">
          {missing > 0
            ? "They expect the current results, so check that those are correct first."
            : "The connector has a fixture for each of these calls."}
        </span>
      </div>
      <SkippedItems items={report.leftOut ?? []} />
    </>
  );
}
