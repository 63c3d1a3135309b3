import { api, type Api } from "../../api/client";
import { useAction } from "../../api/hooks";
import { Editor } from "../../editor";
import { count } from "../../format";
import { Button } from "../../ui/controls";
import { ConsoleOutput, TestRows, Thrown } from "../../ui/evidence";
import { Problem } from "../../ui/page";
import { Status } from "../../ui/status";

interface Props {
  kind: Api["Kind"];
  called?: Api["Called"];
  script: string;
  onChange(script: string): void;
}

export function Tests({ kind, called, script, onChange }: Props) {
  const running = useAction<Api["ScriptRun"]>();
  const run = running.data;
  const hasResult = called?.result != null;
  const start = () =>
    running.run((signal) =>
      api(
        "POST /api/tests/run",
        {},
        { test: script, kind, result: called?.result, responseTime: called?.durationMs },
        signal,
      ),
    );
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
        <Button primary needs="editor" disabled={!hasResult || !script.trim() || running.busy} onClick={start}>
          Run tests
        </Button>
        <small className="grows">
          {hasResult ? "Against the last result, without calling again." : "Make a call first."}
        </small>
        {run && (
          <Status
            of={run.passed ? "passed" : "failed"}
            label={`${run.tests.filter((row) => row.status === "passed").length} of ${count(run.tests.length, "test")} passed`}
          />
        )}
      </div>
      <Problem error={running.error} />
      {run?.error && <Thrown error={run.error} />}
      {run && <TestRows rows={run.tests} />}
      {run && <ConsoleOutput entries={run.consoleOutput} />}
    </>
  );
}
