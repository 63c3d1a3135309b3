import type { Api } from "../../api/client";
import { FormSection } from "../../form/form-section";
import { initialValues, SchemaForm } from "../../form/schema-form";
import { asRecord, asText, formatDuration } from "../../format";
import { useKeptState, useSessionState } from "../../kept-state";
import { href, Link } from "../../router";
import { Button, Input, SegmentedControl } from "../../ui/controls";
import { LongText } from "../../ui/data-display";
import { Card, EmptyState, ErrorMessage, WarningMessage } from "../../ui/page";
import { StatusBadge } from "../../ui/status-badge";
import { callKey } from "../connections/fixture-calls";
import { buildCall, type Capability } from "./capabilities";
import { InputRequest } from "./input-request";
import { Result } from "./result";
import { SaveFixture } from "./save-fixture";
import { Tests } from "./tests";
import { Transcript } from "./transcript";
import { useCall } from "./use-call";
import { useScripts } from "./use-script";

export function CallPanel({ connector, capability }: { connector: Api["Connector"]; capability: Capability }) {
  const { kind, name, description, schema } = capability;
  const key = href([connector.name, kind, name]);
  const [args = initialValues(schema), setArgs] = useSessionState<unknown>(`args ${key}`);
  const [timeout, setTimeLimit] = useKeptState<string>(`timeout ${key}`);
  const [tab = "Result", setTab] = useKeptState<"Result" | "Tests">(`tab ${key}`);
  const scripts = useScripts(`scripts ${key}`, connector);
  const request = useCall(`call ${key}`, connector, scripts.assignTo);
  const completed = request.isCancelled ? undefined : request.data;
  const nextCall = buildCall(capability, args);
  const call = request.variables?.call ?? nextCall;
  const script = scripts.of(call);

  const entries = request.data?.response.transcript;
  const transcript = entries?.length ? <Transcript entries={entries} /> : null;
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
              request.start(nextCall, timeout);
            }}
            onKeyDown={(event) =>
              event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.currentTarget.requestSubmit()
            }
          >
            {(kind !== "resource" || "properties" in schema) && (
              <SchemaForm label="Arguments" schema={schema} value={args} onChange={(value) => setArgs(value ?? {})} />
            )}
            {kind === "resource" && "properties" in schema && (
              <output aria-label="URI">
                <code>{nextCall.resource}</code>
              </output>
            )}
            <FormSection summary="Options" open={timeout !== undefined}>
              <Input
                label="Timeout"
                value={timeout ?? ""}
                placeholder={asText(connector.definition.timeout ?? (connector.kind === "npm" ? "120s" : "30s"))}
                hint="How long to wait for the answer, such as 90s or 5m."
                onChange={({ target }) => setTimeLimit(target.value || undefined)}
              />
            </FormSection>
            <div className="row">
              <Button type="submit" primary requiredRole="editor" disabled={request.isPending}>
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
          <InputRequest
            key={completed.response.executionId}
            completed={completed}
            onAnswer={(call) => request.start(call, timeout)}
          />
        )}
        <section className="card" aria-label="Response">
          <div className="row">
            <span className="grow">
              <SegmentedControl options={["Result", "Tests"] as const} value={tab} onChange={setTab} />
            </span>
            <span className="row" role="status">
              {request.isPending && (
                <>
                  <span className="muted">{request.progress}</span>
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
              key={callKey(call)}
              subject={{ connector: connector.name, kind, name: call[kind] }}
              response={completed?.response}
              script={script}
              onChange={(text) => scripts.set(call, request.variables !== undefined, text)}
            />
          )}
          {tab === "Result" && completed && <Result response={completed.response} />}
          {tab === "Result" && !completed && !request.isPending && !request.isCancelled && !request.error && (
            <EmptyState title="No result yet">Fill in the form, and press Call.</EmptyState>
          )}
        </section>
        {completed && (
          <SaveFixture
            key={`fixture ${completed.response.executionId}`}
            kind={kind}
            connector={connector}
            completed={completed}
            script={script}
          />
        )}
        {isFormLong && transcript}
      </div>
    </>
  );
}
