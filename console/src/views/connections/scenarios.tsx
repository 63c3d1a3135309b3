import type { Api } from "../../api/client";
import { asRecord, asText, pluralize } from "../../format";
import { Collapsible } from "../../ui/data-display";
import { Card, EmptyState } from "../../ui/page";
import { ShowMoreList } from "../../ui/show-more-list";
import { StatusBadge } from "../../ui/status-badge";
import { YamlBlock } from "../../ui/yaml";
import { StartRunButton } from "../runs/start-run-button";
import { actionOf } from "./fixture-calls";

/** A connector's setup, scenarios and cleanup, in the order in which they run. */
export function Scenarios({ connector }: { connector: Api["Connector"] }) {
  const { setup = [], scenarios = [], cleanup = [] } = connector.definition.fixtures ?? {};
  return (
    <>
      {setup.length > 0 && (
        <Card title="Setup" description="Runs once, before all fixtures and scenarios.">
          <StepList steps={setup} />
        </Card>
      )}
      {scenarios.length === 0 && (
        <div className="card">
          <EmptyState title="No scenarios">
            A scenario is a list of steps with its own cleanup, such as: create an order, read it, delete it. Write one
            under <code>fixtures.scenarios</code> in a suite, and run <code>toolvouch push</code>.
          </EmptyState>
        </div>
      )}
      <ShowMoreList items={scenarios}>
        {(scenario) => <Scenario key={asText(scenario.name)} connector={connector} scenario={scenario} />}
      </ShowMoreList>
      {cleanup.length > 0 && (
        <Card title="Final cleanup" description="Runs once, after everything else, even after a failure.">
          <StepList steps={cleanup} />
        </Card>
      )}
    </>
  );
}

interface ScenarioProps {
  connector: Api["Connector"];
  scenario: NonNullable<Api["Fixtures"]["scenarios"]>[number];
}

function Scenario({ connector, scenario }: ScenarioProps) {
  const { steps = [], cleanup = [], vars, each, skip } = scenario;
  const name = asText(scenario.name);
  const tags = [scenario.tags ?? []].flat();
  const details = [
    pluralize(steps.length, "step"),
    each !== undefined && "once for each row of its table",
    scenario.isolated && "has its own session",
    tags.length > 0 && `tags: ${tags.join(", ")}`,
  ];
  return (
    <Card
      title={name}
      description={details.filter(Boolean).join(" · ")}
      actions={
        skip === undefined && (
          <StartRunButton
            connector={connector.name}
            scenario={name}
            draft={connector.version !== connector.activeVersion}
            primary={false}
          />
        )
      }
    >
      {skip !== undefined && (
        <p>
          <StatusBadge status="skipped" /> {asText(skip)}
        </p>
      )}
      <StepList steps={steps} />
      {cleanup.length > 0 && (
        <div className="item" role="group" aria-label="Cleanup">
          <h3>Cleanup</h3>
          <StepList steps={cleanup} />
        </div>
      )}
      {(vars ?? each) !== undefined && (
        <div className="item">
          <Collapsible summary="Values">
            <YamlBlock value={{ vars, each }} />
          </Collapsible>
        </div>
      )}
    </Card>
  );
}

function StepList({ steps }: { steps: unknown[] }) {
  return (
    <div className="stack checks">
      <ShowMoreList items={steps}>
        {(step, index) => (
          <Collapsible key={index} summary={<StepSummary step={asRecord(step)} />}>
            <YamlBlock value={step} />
          </Collapsible>
        )}
      </ShowMoreList>
    </div>
  );
}

function StepSummary({ step }: { step: Record<string, unknown> }) {
  const details = [
    step.as !== undefined && `as ${asText(step.as)}`,
    step.until !== undefined && "repeats until it passes",
    (step.expect_error === true || step.expect_status !== undefined) && "must be refused",
    step.skip !== undefined && `skipped: ${asText(step.skip)}`,
  ];
  return (
    <>
      <code>{actionOf(step)}</code> {asText(step.label)} <small>{details.filter(Boolean).join(" · ")}</small>
    </>
  );
}
