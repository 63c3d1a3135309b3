import { skipToken, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Api } from "../../api/client";
import { apiQuery } from "../../api/queries";
import { FormSection } from "../../form/form-section";
import { SchemaForm } from "../../form/schema-form";
import { asRecord, asText, canonicalJson, escapeRegExp, includesText, pluralize } from "../../format";
import { Button, SearchBox } from "../../ui/controls";
import { ShowMoreList } from "../../ui/show-more-list";
import { bySeverity, StatusBadge } from "../../ui/status-badge";
import { actionOf, fixtureCalls, type Fixture } from "./fixture-calls";
import { CALL_SCHEMA } from "./fixture-schemas";

const labelOf = (fixture: Fixture) => asText(fixture.label) || actionOf(fixture);

/** The labels that the rows of a fixture's table get in a report. */
function rowLabels(fixture: Fixture) {
  const parts = labelOf(fixture).split(/\{\{.*?\}\}/);
  return new RegExp(`^${parts.map(escapeRegExp).join(".*")}${parts.length === 1 ? " \\[.*\\]" : ""}$`, "s");
}

/** The status of each stored fixture in the last run. It is `undefined` if no check has the fixture's label. */
function useResults(connector: Api["Connector"]) {
  const id = connector.lastRun?.id;
  const run = useQuery(apiQuery("GET /api/runs/{id}", id ? { id } : skipToken)).data;
  const report = run?.connectors.find(({ name, version }) => name === connector.name && version === connector.version);
  const all = report?.steps.find(({ step }) => step === "fixture_call")?.checks ?? [];
  const checks = all.filter(({ scenario, phase }) => scenario == null && phase == null);
  // Fixtures may share a label. Their checks are in the same order.
  const byLabel = Map.groupBy(checks, (check) => check.label);
  function statusOf(fixture: Fixture) {
    if (!id) return "not_run";
    if (fixture.each === undefined) return byLabel.get(labelOf(fixture))?.shift()?.status;
    const pattern = rowLabels(fixture);
    const rows = checks.filter(({ label }) => pattern.test(label));
    return rows.map(({ status }) => status).toSorted(bySeverity)[0];
  }
  return new Map(fixtureCalls(connector).map((fixture) => [canonicalJson(fixture), statusOf(fixture)]));
}

interface Props {
  connector: Api["Connector"];
  calls: Fixture[];
  onChange(calls: Fixture[]): void;
}

export function FixtureList({ connector, calls, onChange }: Props) {
  const results = useResults(connector);
  const [search, setSearch] = useState("");
  // A row's state must stay with its fixture when an earlier one is removed.
  const [removedIds, setRemovedIds] = useState<number[]>([]);
  const idAt = (index: number) => removedIds.reduce((id, removed) => (removed <= id ? id + 1 : id), index);
  // A fixture that has been opened stays in the list, since it may have text that is not valid yet.
  const [openedIds, setOpenedIds] = useState<number[]>([]);
  const rows = calls
    .map((fixture, index) => ({ fixture, index, id: idAt(index) }))
    .filter(({ fixture, id }) => openedIds.includes(id) || includesText(JSON.stringify(fixture), search));
  function add() {
    setOpenedIds([...openedIds, idAt(calls.length)]);
    onChange([...calls, { tool: "" }]);
  }
  function remove(index: number) {
    setRemovedIds([...removedIds, idAt(index)].toSorted((a, b) => a - b));
    onChange(calls.toSpliced(index, 1));
  }
  function summaryOf(fixture: Fixture) {
    const key = canonicalJson(fixture);
    const status = results.has(key) ? results.get(key) : "not_saved";
    return (
      <>
        {status && <StatusBadge status={status} />} <strong>{labelOf(fixture) || "New fixture"}</strong>{" "}
        {Object.keys(asRecord(fixture.args)).length > 0 && <small>{JSON.stringify(fixture.args).slice(0, 80)}</small>}
      </>
    );
  }
  return (
    <div className="stack fixture-list" role="group" aria-label="Calls">
      <div className="row">
        <h3 className="grow">{pluralize(calls.length, "call")}</h3>
        {calls.length > 1 && <SearchBox label="Search fixtures" value={search} onChange={setSearch} />}
        <Button onClick={add}>Add a call</Button>
      </div>
      <ShowMoreList items={rows}>
        {({ fixture, index, id }) => (
          <FormSection
            key={id}
            summary={summaryOf(fixture)}
            open={openedIds.includes(id)}
            onOpen={() => setOpenedIds((ids) => [...ids, id])}
          >
            <div className="nested">
              <SchemaForm
                label={`Call ${index + 1}`}
                schema={CALL_SCHEMA}
                value={fixture}
                onChange={(next) => onChange(calls.with(index, asRecord(next)))}
              />
              <div className="row">
                <Button onClick={() => remove(index)}>Remove this call</Button>
              </div>
            </div>
          </FormSection>
        )}
      </ShowMoreList>
      {calls.length > 0 && rows.length === 0 && <p className="muted">No fixture matches.</p>}
    </div>
  );
}
