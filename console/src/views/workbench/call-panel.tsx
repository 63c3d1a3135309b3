import { useState } from "react";
import { useCancellableMutation } from "../../api/cancellable-mutation";
import { stream, type Api } from "../../api/client";
import { initialValues, SchemaForm } from "../../form/schema-form";
import { asRecord, asText, formatDuration } from "../../format";
import { href, Link } from "../../router";
import { useSessionState } from "../../session-state";
import { Button, SegmentedControl } from "../../ui/controls";
import { LongText } from "../../ui/data-display";
import { Card, EmptyState, ErrorMessage, WarningMessage } from "../../ui/page";
import { StatusBadge } from "../../ui/status-badge";
import { buildCall, type Call, type Capability, type CompletedCall } from "./capabilities";
import { InputRequest } from "./input-request";
import { Result } from "./result";
import { savedScript, SaveFixture } from "./save-fixture";
import { Tests } from "./tests";
import { Transcript } from "./transcript";

export function CallPanel({ connector, capability }: { connector: Api["Connector"]; capability: Capability }) {
  const { kind, name, description, schema } = capability;
  const key = href([connector.name, kind, name]);
  const [args, setArgs] = useSessionState<unknown>(`args ${key}`, initialValues(schema));
  const [editedScript, setEditedScript] = useSessionState<string | null>(`script ${key}`, null);
  const [tab, setTab] = useState<"Result" | "Tests">("Result");
  const [progress, setProgress] = useState("");
  const request = useCancellableMutation(async (call: Call, signal): Promise<CompletedCall> => {
    setProgress("");
    const params = { name: connector.name, draft: connector.activeVersion == null };
    const body = { ...call, transcript: true };
    const onEvent = (_: string, message: unknown) => setProgress(asText(message));
    const response = await stream("POST /api/connectors/{name}/call", params, body, { signal, onEvent });
    return { call, response };
  });
  const completed = request.data;
  const script = editedScript ?? savedScript(connector, completed?.call ?? buildCall(capability, args));

  const transcript = completed?.response.transcript?.length ? (
    <Transcript entries={completed.response.transcript} />
  ) : null;
  // Below a long form, the transcript would be off screen.
  const isFormLong = Object.keys(asRecord(schema.properties)).length > 4;
  return (
    <>
      <div className="stack">
        <Card
          title={name}
          description={
            <span className="description">
              <LongText>{description}</LongText>
            </span>
          }
        >
          <form
            className="stack"
            onSubmit={(event) => {
              event.preventDefault();
              request.mutate(buildCall(capability, args));
            }}
            onKeyDown={(event) =>
              event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.currentTarget.requestSubmit()
            }
          >
            {(kind !== "resource" || "properties" in schema) && (
              <SchemaForm label="Arguments" schema={schema} value={args} onChange={setArgs} />
            )}
            <div className="row">
              <Button type="submit" primary requiredRole="editor">
                Call
              </Button>
              {request.isPending ? <Button onClick={request.cancel}>Cancel</Button> : <small>Ctrl + Enter</small>}
            </div>
          </form>
        </Card>
        {!isFormLong && transcript}
      </div>
      <div className="stack">
        {completed && (
          <InputRequest key={completed.response.executionId} completed={completed} onAnswer={request.mutate} />
        )}
        <section className="card" aria-label="Response">
          <div className="row">
            <span className="grow">
              <SegmentedControl options={["Result", "Tests"] as const} value={tab} onChange={setTab} />
            </span>
            <span className="row" role="status">
              {request.isPending && (
                <>
                  <span className="muted">{progress}</span>
                  <StatusBadge status="running" />
                </>
              )}
              {request.isCancelled && <StatusBadge status="cancelled" />}
              {completed && (
                <>
                  <StatusBadge status={completed.response.isError ? "error" : "success"} />
                  {formatDuration(completed.response.durationMs)}
                </>
              )}
            </span>
            {completed?.response.executionId && <Link to={href(["logs", completed.response.executionId])}>Log</Link>}
          </div>
          <ErrorMessage error={request.error} />
          <WarningMessage>{completed?.response.warning}</WarningMessage>
          {tab === "Tests" && (
            <Tests
              key={completed?.response.executionId}
              subject={{ connector: connector.name, kind, name: buildCall(capability, args)[kind] }}
              response={completed?.response}
              script={script}
              onChange={setEditedScript}
            />
          )}
          {tab === "Result" && completed && <Result response={completed.response} />}
          {tab === "Result" && !completed && !request.isPending && !request.error && (
            <EmptyState title="No result yet">Fill in the form, and press Call.</EmptyState>
          )}
          {completed && <SaveFixture connector={connector} completed={completed} script={script} />}
        </section>
        {isFormLong && transcript}
      </div>
    </>
  );
}
