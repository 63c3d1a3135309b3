import { useCancellableMutation } from "../../api/cancellable-mutation";
import { api, type Api } from "../../api/client";
import { Editor } from "../../editor";
import { count } from "../../format";
import { Button } from "../../ui/controls";
import { ConsoleOutput, TestRows, Thrown } from "../../ui/evidence";
import { Problem } from "../../ui/page";
import { Status } from "../../ui/status";

interface Props {
  subject: { connector: string; kind: Api["Kind"]; name?: string };
  called?: Api["Called"];
  script: string;
  onChange(script: string): void;
}

export function Tests({ subject, called, script, onChange }: Props) {
  // If no call was made in this view, the server uses the user's most recent call.
  const against = called ? { kind: subject.kind, result: called.result, responseTime: called.durationMs } : subject;
  const running = useCancellableMutation((test: string, signal) =>
    api("POST /api/tests/run", {}, { test, ...against }, signal),
  );
  const run = running.data;
  const hasResult = !called || called.result != null;
  return (
    <>
      <small>
        A Chai script, with <code>test</code>, <code>expect</code>, and the result as <code>res</code>.
      </small>
      <Editor
        label="Test script"
        isScript
        value={script}
        onChange={onChange}
        marks={run?.error ? [{ ...run.error, severity: "error" }] : []}
      />
      <div className="row">
        <Button
          primary
          needs="editor"
          disabled={!hasResult || !script.trim() || running.isPending}
          onClick={() => running.mutate(script)}
        >
          Run tests
        </Button>
        <small className="grows">
          {hasResult ? "Against your most recent call, without calling again." : "That call had no result to test."}
        </small>
        {run && (running.variables === script ? <Tally run={run} /> : <Status of="edited_since" />)}
      </div>
      <Problem error={running.error} />
      {run?.error && <Thrown error={run.error} />}
      {run && <TestRows rows={run.tests} />}
      {run && <ConsoleOutput entries={run.consoleOutput} />}
    </>
  );
}

function Tally({ run: { tests, passed } }: { run: Api["ScriptRun"] }) {
  if (tests.length === 0) return <Status of="failed" />;
  const held = tests.filter((row) => row.status === "passed").length;
  return <Status of={passed ? "passed" : "failed"} label={`${held} of ${count(tests.length, "test")} passed`} />;
}
