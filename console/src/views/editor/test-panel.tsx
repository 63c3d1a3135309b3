import { useState } from "react";
import { useCancellableMutation } from "../../api/cancellable-mutation";
import { stream, type Api, type RequestBody } from "../../api/client";
import { JsonInput } from "../../form/json-input";
import type { Schema } from "../../form/schema";
import { initialValues, SchemaForm } from "../../form/schema-form";
import { asRecord, formatBytes, formatDuration } from "../../format";
import { href, Link } from "../../router";
import { Button } from "../../ui/controls";
import { Collapsible, JsonTree } from "../../ui/data-display";
import { ConsoleOutput, ErrorDetails } from "../../ui/execution-output";
import { Card, DescriptionList, EmptyState, ErrorMessage, WarningMessage } from "../../ui/page";
import { StatusBadge } from "../../ui/status-badge";

/** Runs the code in the sandbox, and collects its console output while it runs. */
export function useTestRun() {
  const [liveOutput, setLiveOutput] = useState<Api["ConsoleEntry"][]>([]);
  const mutation = useCancellableMutation((body: RequestBody<"POST /api/execution/test">, signal) => {
    setLiveOutput([]);
    const onEvent = (_: string, entry: unknown) => setLiveOutput((old) => [...old, entry as Api["ConsoleEntry"]]);
    return stream("POST /api/execution/test", {}, body, { signal, onEvent });
  });
  return { ...mutation, liveOutput };
}

type TestRun = ReturnType<typeof useTestRun>;

function statusOf({ data, isPending, isCancelled }: TestRun) {
  if (data) return data.success ? "success" : "error";
  if (isPending) return "running";
  return isCancelled ? "cancelled" : undefined;
}

interface Props {
  code: string;
  runtime?: Api["Runtime"];
  schema: Schema;
  testRun: TestRun;
}

export function TestPanel({ code, runtime, schema, testRun }: Props) {
  const [params, setParams] = useState<unknown>(initialValues(schema));
  const [config, setConfig] = useState<unknown>();
  const [mocks, setMocks] = useState<unknown>();
  const result = testRun.data;
  const status = statusOf(testRun);
  const start = () =>
    testRun.mutate({ code, runtime, params, config: asRecord(config), mocks: mocks as Api["Mocks"] | undefined });
  return (
    <div className="stack">
      <Card title="Test">
        <form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            start();
          }}
        >
          <SchemaForm label="Parameters" schema={schema} value={params} onChange={setParams} />
          <Collapsible summary="Test secrets">
            <JsonInput aria-label="Test secrets" placeholder='{ "apiKey": "…" }' value={config} onValue={setConfig} />
            <small>
              The code receives them as <code>config</code>. They are not saved, and are redacted from the output.
            </small>
          </Collapsible>
          <Collapsible summary="Mocks">
            <JsonInput
              aria-label="Mocks"
              placeholder='[{ "url": "https://api.example.com/*", "json": {} }]'
              value={mocks}
              onValue={setMocks}
            />
            <small>
              Mock responses for <code>fetch</code>, used instead of the network.
            </small>
          </Collapsible>
          <div className="row">
            <Button type="submit" primary requiredRole="editor">
              Run Test
            </Button>
            {testRun.isPending && <Button onClick={testRun.cancel}>Cancel</Button>}
          </div>
        </form>
      </Card>
      <Card title="Output" actions={<span role="status">{status && <StatusBadge status={status} />}</span>}>
        <ErrorMessage error={testRun.error} />
        {status ? (
          <ConsoleOutput entries={result?.consoleOutput ?? testRun.liveOutput} />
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
