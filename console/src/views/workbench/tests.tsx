import { api, type Api } from "../../api/client";
import { useTask } from "../../api/task";
import { Editor } from "../../editor";
import { pluralize } from "../../format";
import { Button } from "../../ui/controls";
import { ConsoleOutput, ErrorDetails, TestResults } from "../../ui/execution-output";
import { ErrorMessage } from "../../ui/page";
import { StatusBadge } from "../../ui/status-badge";

interface Props {
  subject: { connector: string; kind: Api["Kind"]; name?: string };
  response?: Api["Called"];
  script: string;
  onChange(script: string): void;
}

export function Tests({ subject, response, script, onChange }: Props) {
  // If no call was made in this view, the server uses the user's most recent call.
  const target = response
    ? { kind: subject.kind, result: response.result, responseTime: response.durationMs }
    : subject;
  const testRun = useTask(`tests ${response?.executionId ?? JSON.stringify(subject)}`, (test: string, { signal }) =>
    api("POST /api/tests/run", {}, { test, ...target }, signal),
  );
  const run = testRun.data;
  const hasResult = !response || response.result != null;
  return (
    <>
      <small>
        A Chai script, with <code>test</code>, <code>expect</code>, and the result as <code>res</code>.
      </small>
      <Editor
        label="Test script"
        isTestScript
        value={script}
        onChange={onChange}
        diagnostics={run?.error && testRun.variables === script ? [{ ...run.error, severity: "error" }] : []}
      />
      <div className="row">
        <Button
          primary
          requiredRole="editor"
          disabled={!hasResult || !script.trim() || testRun.isPending}
          onClick={() => testRun.start(script)}
        >
          Run tests
        </Button>
        <small className="grow">
          {hasResult
            ? "Tests the result of your last call. The tool is not called again."
            : "The last call has no result to test."}
        </small>
        {run &&
          (testRun.variables === script ? (
            <TestSummary run={run} />
          ) : (
            <StatusBadge status="outdated" label="Edited since last run" />
          ))}
      </div>
      <ErrorMessage error={testRun.error} />
      {run?.error && <ErrorDetails error={run.error} />}
      {run && <TestResults rows={run.tests} />}
      {run && <ConsoleOutput entries={run.consoleOutput} />}
    </>
  );
}

function TestSummary({ run: { tests, passed } }: { run: Api["ScriptRun"] }) {
  if (tests.length === 0) return <StatusBadge status="failed" />;
  const passedCount = tests.filter((row) => row.status === "passed").length;
  return (
    <StatusBadge
      status={passed ? "passed" : "failed"}
      label={`${passedCount} of ${pluralize(tests.length, "test")} passed`}
    />
  );
}
