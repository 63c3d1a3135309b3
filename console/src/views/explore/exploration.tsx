import type { FormEvent, ReactNode } from "react";
import { useCancellableMutation } from "../../api/cancellable-mutation";
import type { Api } from "../../api/client";
import { count } from "../../format";
import { Button } from "../../ui/controls";
import { Findings } from "../../ui/findings";
import { Card, Problem, Prose } from "../../ui/page";
import { Some } from "../../ui/show-more-list";
import { Status } from "../../ui/status";
import { Fold } from "../../ui/value";
import { Step } from "../runs/steps";

interface Props {
  title: string;
  about: string;
  submit: string;
  options?: ReactNode;
  start(field: (name: string) => string, signal: AbortSignal): Promise<Api["RunReport"]>;
  children(report: Api["ConnectorReport"]): ReactNode;
}

/** A card that starts one of `init`, `lint` and `probe`, and holds its report. */
export function Exploration({ title, about, submit, options, start, children }: Props) {
  const exploring = useCancellableMutation(start);
  const report = exploring.data?.connectors[0];
  function send(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const fields = new FormData(event.currentTarget);
    exploring.mutate((name) => String(fields.get(name) ?? ""));
  }
  const actions = (
    <>
      <span role="status">
        {exploring.isPending && <Status of="running" />}
        {exploring.isCancelled && <Status of="cancelled" />}
      </span>
      {exploring.isPending && <Button onClick={exploring.cancel}>Cancel</Button>}
      <Button type="submit" primary needs="editor" disabled={exploring.isPending}>
        {submit}
      </Button>
    </>
  );
  return (
    <form onSubmit={send}>
      <Card title={title} about={about} actions={actions}>
        {options && (
          <details>
            <summary>Options</summary>
            <div className="fields options">{options}</div>
          </details>
        )}
        <Problem error={exploring.error} />
        {report && children(report)}
      </Card>
    </form>
  );
}

/** Any other step is shown only if the connector stopped there. */
const OWN_STEPS = ["protocol_edges", "definitions", "probe"];

export function Report({ report }: { report: Api["ConnectorReport"] }) {
  const isFindingsFix = (fix?: string | null) => report.findings.some((finding) => finding.fix === fix);
  const steps = report.steps.filter(
    ({ step, status }) => OWN_STEPS.includes(step) || status === "failed" || status === "could_not_run",
  );
  return (
    <>
      <p>
        <output aria-label="Outcome">
          {/* "Passed" is kept for fixtures, which alone show that a tool is right. */}
          <Status of={report.verdict} label={report.verdict === "passed" ? "No error found" : undefined} />
        </output>{" "}
        {report.findings.length > 0 && count(report.findings.length, "finding")}
      </p>
      {steps.map((step) => (
        <Step key={step.step} step={isFindingsFix(step.fix) ? { ...step, fix: undefined } : step} foldsChecks />
      ))}
      <Findings of={report.findings} />
      <LeftOut of={report.leftOut ?? []} />
    </>
  );
}

export function LeftOut({ of }: { of: Api["LeftOut"][] }) {
  if (of.length === 0) return null;
  return (
    <div className="item">
      <Fold open summary={`${count(of.length, "item")} left out`}>
        <ul aria-label="Left out">
          <Some of={of}>
            {({ name, reason }, at) => (
              <li key={at}>
                <span className="name">{name}</span>{" "}
                <span className="muted">
                  <Prose>{reason}</Prose>
                </span>
              </li>
            )}
          </Some>
        </ul>
      </Fold>
    </div>
  );
}
