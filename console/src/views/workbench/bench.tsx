import { useState } from "react";
import { useCancellableMutation } from "../../api/cancellable-mutation";
import { stream, type Api } from "../../api/client";
import { SchemaForm, startOf } from "../../form/schema-form";
import { duration, record, text } from "../../format";
import { href, Link } from "../../router";
import { useSessionState } from "../../session-state";
import { Button, Choice } from "../../ui/controls";
import { Card, Empty, Problem, Warning } from "../../ui/page";
import { Status } from "../../ui/status";
import { LongText } from "../../ui/value";
import { callOf, type Call, type Capability, type Made } from "./capabilities";
import { InputRequest } from "./input-request";
import { Keep, savedScript } from "./keep";
import { Result } from "./result";
import { Tests } from "./tests";
import { Transcript } from "./transcript";

export function Bench({ connector, capability }: { connector: Api["Connector"]; capability: Capability }) {
  const { kind, name, description, schema } = capability;
  const key = href([connector.name, kind, name]);
  const [args, setArgs] = useSessionState<unknown>(`args ${key}`, startOf(schema));
  const [ownScript, setScript] = useSessionState<string | null>(`script ${key}`, null);
  const [tab, setTab] = useState<"Result" | "Tests">("Result");
  const [progress, setProgress] = useState("");
  const calling = useCancellableMutation(async (call: Call, signal): Promise<Made> => {
    setProgress("");
    const params = { name: connector.name, draft: connector.activeVersion == null };
    const body = { ...call, transcript: true };
    const onEvent = (_: string, message: unknown) => setProgress(text(message));
    const called = await stream("POST /api/connectors/{name}/call", params, body, { signal, onEvent });
    return { call, called };
  });
  const made = calling.data;
  const script = ownScript ?? savedScript(connector, made?.call ?? callOf(capability, args));

  const transcript = made?.called.transcript?.length ? <Transcript entries={made.called.transcript} /> : null;
  // Below a long form, the transcript would be out of sight.
  const isFormLong = Object.keys(record(schema.properties)).length > 4;
  return (
    <>
      <div className="stack">
        <Card
          title={name}
          about={
            <span className="described">
              <LongText>{description}</LongText>
            </span>
          }
        >
          <form
            className="stack"
            onSubmit={(event) => {
              event.preventDefault();
              calling.mutate(callOf(capability, args));
            }}
            onKeyDown={(event) =>
              event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.currentTarget.requestSubmit()
            }
          >
            {(kind !== "resource" || "properties" in schema) && (
              <SchemaForm label="Arguments" schema={schema} value={args} onChange={setArgs} />
            )}
            <div className="row">
              <Button type="submit" primary needs="editor">
                Call
              </Button>
              {calling.isPending ? <Button onClick={calling.cancel}>Cancel</Button> : <small>Ctrl + Enter</small>}
            </div>
          </form>
        </Card>
        {!isFormLong && transcript}
      </div>
      <div className="stack">
        {made && <InputRequest key={made.called.executionId} made={made} onAnswer={calling.mutate} />}
        <section className="card" aria-label="Answer">
          <div className="row">
            <span className="grows">
              <Choice of={["Result", "Tests"] as const} value={tab} onChange={setTab} />
            </span>
            <span className="row" role="status">
              {calling.isPending && (
                <>
                  <span className="muted">{progress}</span>
                  <Status of="running" />
                </>
              )}
              {calling.isCancelled && <Status of="cancelled" />}
              {made && (
                <>
                  <Status of={made.called.isError ? "error" : "success"} />
                  {duration(made.called.durationMs)}
                </>
              )}
            </span>
            {made?.called.executionId && <Link to={href(["logs", made.called.executionId])}>Log</Link>}
          </div>
          <Problem error={calling.error} />
          <Warning>{made?.called.warning}</Warning>
          {tab === "Tests" && (
            <Tests
              key={made?.called.executionId}
              subject={{ connector: connector.name, kind, name: callOf(capability, args)[kind] }}
              called={made?.called}
              script={script}
              onChange={setScript}
            />
          )}
          {tab === "Result" && made && <Result called={made.called} />}
          {tab === "Result" && !made && !calling.isPending && !calling.error && (
            <Empty title="No result yet">Fill in the form, and press Call.</Empty>
          )}
          {made && <Keep connector={connector} made={made} script={script} />}
        </section>
        {isFormLong && transcript}
      </div>
    </>
  );
}
