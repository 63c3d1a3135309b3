import { useState } from "react";
import { useCancellableMutation } from "../../api/cancellable-mutation";
import { stream, type Api, type Body } from "../../api/client";
import { JsonInput } from "../../form/json-input";
import type { Schema } from "../../form/schema";
import { SchemaForm, startOf } from "../../form/schema-form";
import { bytes, duration, record } from "../../format";
import { href, Link } from "../../router";
import { Button } from "../../ui/controls";
import { ConsoleOutput, Thrown } from "../../ui/evidence";
import { Card, Empty, Facts, Problem, Warning } from "../../ui/page";
import { Status } from "../../ui/status";
import { Fold, Tree } from "../../ui/value";

/** Runs the code in the sandbox, and collects its console output while it runs. */
export function useTestRun() {
  const [liveOutput, setLiveOutput] = useState<Api["ConsoleEntry"][]>([]);
  const mutation = useCancellableMutation((body: Body<"POST /api/execution/test">, signal) => {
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
  schema: Schema;
  trial: TestRun;
}

export function Trial({ code, schema, trial }: Props) {
  const [params, setParams] = useState<unknown>(startOf(schema));
  const [config, setConfig] = useState<unknown>();
  const [mocks, setMocks] = useState<unknown>();
  const tested = trial.data;
  const status = statusOf(trial);
  const start = () => trial.mutate({ code, params, config: record(config), mocks: mocks as Api["Mocks"] | undefined });
  return (
    <div className="stack">
      <Card title="Try it">
        <form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            start();
          }}
        >
          <SchemaForm label="Parameters" schema={schema} value={params} onChange={setParams} />
          <Fold summary="Test secrets">
            <JsonInput aria-label="Test secrets" placeholder='{ "apiKey": "…" }' value={config} onValue={setConfig} />
            <small>
              The code gets them as <code>config</code>. They are not saved, and are redacted from the output.
            </small>
          </Fold>
          <Fold summary="Mocks">
            <JsonInput
              aria-label="Mocks"
              placeholder='[{ "url": "https://api.example.com/*", "json": {} }]'
              value={mocks}
              onValue={setMocks}
            />
            <small>
              They answer <code>fetch</code> in place of the network.
            </small>
          </Fold>
          <div className="row">
            <Button type="submit" primary needs="editor">
              Run Test
            </Button>
            {trial.isPending && <Button onClick={trial.cancel}>Cancel</Button>}
          </div>
        </form>
      </Card>
      <Card title="Output" actions={<span role="status">{status && <Status of={status} />}</span>}>
        <Problem error={trial.error} />
        {status ? (
          <ConsoleOutput entries={tested?.consoleOutput ?? trial.liveOutput} />
        ) : (
          !trial.error && <Empty title="Nothing has run yet">Press Run Test.</Empty>
        )}
        {tested && (
          <>
            <Warning>{tested.warning}</Warning>
            {"result" in tested ? <Tree value={tested.result} /> : tested.error && <Thrown error={tested.error} />}
            {tested.requests.length > 0 && (
              <Fold summary={`Requests (${tested.requests.length})`}>
                <Tree value={tested.requests} />
              </Fold>
            )}
            <Facts
              of={{
                Time: duration(tested.executionTime),
                CPU: duration(tested.cpuTime),
                Memory: bytes(tested.memoryUsed),
                Log: tested.executionId && <Link to={href(["logs", tested.executionId])}>Open</Link>,
              }}
            />
          </>
        )}
      </Card>
    </div>
  );
}
