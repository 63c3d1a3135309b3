import { stream, type Api, type RequestBody } from "../../api/client";
import { useTask, type TaskContext } from "../../api/task";
import { FormSection } from "../../form/form-section";
import { JsonInput } from "../../form/json-input";
import { initialValues, SchemaForm } from "../../form/schema-form";
import { asRecord, asText, formatBytes, formatDuration } from "../../format";
import { getKept, setKept, useKeptState } from "../../kept-state";
import { href, Link } from "../../router";
import { Button } from "../../ui/controls";
import { Collapsible, JsonTree } from "../../ui/data-display";
import { ConsoleOutput, ErrorDetails } from "../../ui/execution-output";
import { Card, DescriptionList, EmptyState, ErrorMessage, WarningMessage } from "../../ui/page";
import { StatusBadge } from "../../ui/status-badge";

/** Runs the code in the sandbox, and collects its console output while it runs. */
function runTest(
  body: RequestBody<"POST /api/execution/test">,
  { signal, report }: TaskContext<Api["ConsoleEntry"][]>,
) {
  const onEvent = (_: string, entry: unknown) => report((earlier = []) => [...earlier, entry as Api["ConsoleEntry"]]);
  return stream("POST /api/execution/test", {}, body, { signal, onEvent });
}

/** A tool that has not been saved has an empty name. */
export const useTestRun = (name: string) => useTask(`test run ${name}`, runTest);

/** For a tool that has just got its name. A test that is still running ends under the old name. */
export function moveTestState(from: string, to: string) {
  const isRunning = getKept<{ isPending: boolean }>(`test run ${from}`)?.isPending;
  for (const part of isRunning ? ["test inputs"] : ["test inputs", "test run"]) {
    setKept(`${part} ${to}`, getKept(`${part} ${from}`));
    setKept(`${part} ${from}`, undefined);
  }
}

type TestRun = ReturnType<typeof useTestRun>;

function statusOf({ data, isPending, isCancelled }: TestRun) {
  if (data) return data.success ? "success" : "error";
  if (isPending) return "running";
  return isCancelled ? "cancelled" : undefined;
}

interface Inputs {
  params: unknown;
  config?: unknown;
  mocks?: unknown;
}

interface Props {
  name: string;
  definition: Api["Definition"];
  testRun: TestRun;
  /** Shows the error if the schema, which is in another form, is not valid JSON. */
  checkSchema(): boolean;
}

export function TestPanel({ name, definition, testRun, checkSchema }: Props) {
  const schema = definition.parameters ?? {};
  const [inputs = { params: initialValues(schema) }, setInputs] = useKeptState<Inputs>(`test inputs ${name}`);
  const { params, config, mocks } = inputs;
  const result = testRun.data;
  const status = statusOf(testRun);
  const start = () =>
    testRun.start({
      code: asText(definition.code),
      runtime: definition.runtime === "deno" ? "deno" : undefined,
      parameters: definition.parameters,
      connector: name || undefined,
      params,
      config: asRecord(config),
      mocks: mocks as Api["Mocks"] | undefined,
    });
  return (
    <div className="stack">
      <Card title="Test">
        <form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            if (checkSchema()) start();
          }}
        >
          <SchemaForm
            label="Parameters"
            schema={schema}
            value={params}
            onChange={(params) => setInputs({ ...inputs, params })}
          />
          <FormSection summary="Test secrets">
            <JsonInput
              aria-label="Test secrets"
              placeholder='{ "apiKey": "…" }'
              value={config}
              onValue={(config) => setInputs({ ...inputs, config })}
            />
            <small>
              The code receives them as <code>config</code>. They are not saved, and are redacted from the output.
            </small>
          </FormSection>
          <FormSection summary="Mocks" open={mocks !== undefined}>
            <JsonInput
              aria-label="Mocks"
              placeholder='[{ "url": "https://api.example.com/*", "json": {} }]'
              value={mocks}
              onValue={(mocks) => setInputs({ ...inputs, mocks })}
            />
            <small>
              Mock responses for <code>fetch</code>, used instead of the network.
            </small>
          </FormSection>
          <div className="row">
            <Button type="submit" primary requiredRole="editor" disabled={testRun.isPending}>
              Run Test
            </Button>
            {testRun.isPending && <Button onClick={testRun.cancel}>Cancel</Button>}
          </div>
        </form>
      </Card>
      <Card title="Output" actions={<span role="status">{status && <StatusBadge status={status} />}</span>}>
        <ErrorMessage error={testRun.error} />
        {status ? (
          <ConsoleOutput entries={result?.consoleOutput ?? testRun.progress ?? []} />
        ) : (
          !testRun.error && <EmptyState title="No output yet">Press Run Test.</EmptyState>
        )}
        {result && (
          <>
            <WarningMessage>{result.warning}</WarningMessage>
            {"result" in result ? (
              <JsonTree value={result.result} />
            ) : (
              result.error && <ErrorDetails error={result.error} />
            )}
            {result.requests.length > 0 && (
              <Collapsible summary={`Requests (${result.requests.length})`}>
                <JsonTree value={result.requests} />
              </Collapsible>
            )}
            <DescriptionList
              items={{
                Time: formatDuration(result.executionTime),
                CPU: formatDuration(result.cpuTime),
                Memory: formatBytes(result.memoryUsed),
                Log: result.executionId && <Link to={href(["logs", result.executionId])}>Open</Link>,
              }}
            />
          </>
        )}
      </Card>
    </div>
  );
}
