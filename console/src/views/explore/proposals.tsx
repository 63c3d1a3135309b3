import type { Api } from "../../api/client";
import { count } from "../../format";
import { Action } from "../../ui/controls";
import { CopyYaml, Yaml } from "../../ui/yaml";
import { callsOf, changeCalls, findCall, type Fixture } from "../connections/fixture-calls";
import { LeftOut, Report } from "./exploration";

export function Proposals({ connector, report }: { connector: Api["Connector"]; report: Api["ConnectorReport"] }) {
  const proposed = (report.fixtures ?? []) as Fixture[];
  if (proposed.length === 0)
    return (
      <>
        <p>It has no fixture to propose.</p>
        <Report report={report} />
      </>
    );
  const missingFrom = (calls: Fixture[]) => proposed.filter((fixture) => !findCall(calls, fixture));
  const missing = missingFrom(callsOf(connector)).length;
  const add = () => changeCalls(connector.name, (calls) => [...calls, ...missingFrom(calls)]);
  return (
    <>
      <Yaml value={proposed} />
      <div className="row">
        {missing > 0 && (
          <Action primary disabled={connector.readOnly} run={add}>
            Add {count(missing, "fixture")}
          </Action>
        )}
        <CopyYaml value={proposed} />
        <span className="muted">
          {missing > 0
            ? "They expect what it answers today, so read them first."
            : "The connector has a fixture for each of these calls."}
        </span>
      </div>
      <LeftOut of={report.leftOut ?? []} />
    </>
  );
}
