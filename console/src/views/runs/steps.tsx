import type { Api } from "../../api/client";
import { count, duration, words } from "../../format";
import { href, Link } from "../../router";
import { ConsoleOutput, Fix, TestRows } from "../../ui/evidence";
import { Findings } from "../../ui/findings";
import { Card, Prose } from "../../ui/page";
import { Some } from "../../ui/show-more-list";
import { Status, worstFirst } from "../../ui/status";
import { Block, Diff, Fold, Tree } from "../../ui/value";

export function ConnectorSteps({ report }: { report: Api["ConnectorReport"] }) {
  const about = [
    report.server,
    report.transport,
    report.protocolVersion,
    report.version && `version ${report.version}`,
    report.filteredOut && `${count(report.filteredOut, "check")} filtered out`,
    report.coverage && `fixtures cover ${report.coverage.covered} of ${report.coverage.total}`,
  ];
  return (
    <Card
      title={report.name}
      about={about.filter(Boolean).join(" · ")}
      actions={
        <>
          <Link to={href(["connections", report.name])}>Connector</Link>
          <Status of={report.verdict} />
        </>
      }
    >
      {report.steps.map((step) => (
        <Step key={step.step} step={step} />
      ))}
      <Findings of={report.findings} />
    </Card>
  );
}

export function Step({ step, foldsChecks }: { step: Api["StepReport"]; foldsChecks?: boolean }) {
  const checks = (
    <Some of={step.checks.toSorted((a, b) => worstFirst(a.status, b.status))}>
      {(check, at) => <Check key={at} check={check} />}
    </Some>
  );
  return (
    <div className="item step" role="group" aria-label={words(step.step)}>
      <Status of={step.status} />
      <strong>{words(step.step)}</strong>
      <div className="stack">
        <p>
          <Prose>{step.message}</Prose> {step.flaky && <Status of="flaky" />}
        </p>
        {!step.checks.some((check) => check.fix === step.fix) && <Fix>{step.fix}</Fix>}
        {step.stderr && (
          <Fold summary="Standard error">
            <Block>{step.stderr}</Block>
          </Fold>
        )}
        {Boolean(step.exchanges?.length) && (
          <Fold summary="Requests to the provider">
            <Tree value={step.exchanges} />
          </Fold>
        )}
        {step.screenshot && (
          <Fold summary="Screenshot">
            <img className="media" alt="The page that was checked" src={step.screenshot} />
          </Fold>
        )}
        {step.notes?.map((note, at) => (
          <small key={at}>
            <Prose>{note}</Prose>
          </small>
        ))}
        {foldsChecks && step.checks.length > 0 ? (
          <Fold summary={count(step.checks.length, "case")}>{checks}</Fold>
        ) : (
          checks
        )}
      </div>
      <small>{step.status !== "not_run" && duration(step.durationMs)}</small>
    </div>
  );
}

function Check({ check }: { check: Api["Check"] }) {
  return (
    <Fold
      open={check.status === "failed"}
      summary={
        <>
          <Status of={check.status} /> {check.label}
        </>
      }
    >
      <p>
        <Prose>{check.message}</Prose>
      </p>
      {check.diff ? <Diff ofCheck>{check.diff}</Diff> : check.excerpt && <Block>{check.excerpt}</Block>}
      <Fix>{check.fix}</Fix>
      <TestRows rows={check.tests} />
      <Fold summary="Arguments">
        <Tree value={check.args} />
      </Fold>
      {check.consoleOutput.length > 0 && <ConsoleOutput entries={check.consoleOutput} />}
    </Fold>
  );
}
