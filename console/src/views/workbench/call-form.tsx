import type { Api } from "../../api/client";
import { FormSection } from "../../form/form-section";
import { SchemaForm, SuggestionsContext } from "../../form/schema-form";
import { asRecord, asText } from "../../format";
import { ActionButton, Button, Input } from "../../ui/controls";
import { Collapsible, JsonTree, LongText } from "../../ui/data-display";
import { Card } from "../../ui/page";
import { StatusBadge } from "../../ui/status-badge";
import { cancelCall, type CallRequest, type MadeCall } from "./calls";
import type { Capability } from "./capabilities";
import { canComplete, Completions } from "./session/completions";
import type { Session } from "./session/state";
import { Subscription } from "./session/subscription";

const HINTS = {
  readOnlyHint: "Read-only",
  destructiveHint: "Destructive",
  idempotentHint: "Idempotent",
  openWorldHint: "Open world",
};

interface Props {
  connector: Api["Connector"];
  capability: Capability;
  session?: Session;
  request: CallRequest;
  pending?: MadeCall;
  onValues(values: unknown): void;
  onTimeout(timeout?: string): void;
  onCall(): void;
}

export function CallForm({ connector, capability, session, request, pending, onValues, onTimeout, onCall }: Props) {
  const { kind, name, description, schema, definition } = capability;
  const { values, call, timeout } = request;
  const annotations = asRecord(definition.annotations);
  const hints = Object.entries(HINTS).filter(([hint]) => annotations[hint] === true);
  const args = asRecord(values);
  const suggestions =
    session && canComplete(session, capability)
      ? (argument: string, isUsed: boolean) => (
          <Completions
            {...{ session, capability, args, argument, isUsed }}
            onPick={(value) => onValues({ ...args, [argument]: value })}
          />
        )
      : undefined;
  return (
    <Card
      title={name}
      description={
        <span className="description">
          <LongText>{description}</LongText>
        </span>
      }
    >
      {hints.length > 0 && (
        <div className="row">
          {hints.map(([hint, label]) => (
            <StatusBadge key={hint} status={hint === "destructiveHint" ? "warning" : "hint"} label={label} />
          ))}
        </div>
      )}
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (!pending) onCall();
        }}
        onKeyDown={(event) =>
          event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.currentTarget.requestSubmit()
        }
      >
        {(kind !== "resource" || "properties" in schema) && (
          <SuggestionsContext value={suggestions}>
            <SchemaForm label="Arguments" schema={schema} value={values} onChange={(value) => onValues(value ?? {})} />
          </SuggestionsContext>
        )}
        {kind === "resource" && "properties" in schema && (
          <output aria-label="URI">
            <code>{call.resource}</code>
          </output>
        )}
        <div>
          <FormSection summary="Options" open={timeout !== undefined}>
            <Input
              label="Timeout"
              value={timeout ?? ""}
              placeholder={asText(connector.definition.timeout ?? (connector.kind === "npm" ? "120s" : "30s"))}
              hint="How long to wait for the answer, such as 90s or 5m."
              onChange={({ target }) => onTimeout(target.value || undefined)}
            />
          </FormSection>
          <Collapsible summary="Definition">
            <JsonTree value={definition} />
          </Collapsible>
        </div>
        <div className="row">
          <Button type="submit" primary requiredRole="editor" disabled={!session || pending !== undefined}>
            Call
          </Button>
          {session && call.resource && <Subscription session={session} uri={call.resource} />}
          {pending ? (
            <ActionButton action={() => cancelCall(pending)}>Cancel</ActionButton>
          ) : (
            <small>Ctrl + Enter</small>
          )}
        </div>
      </form>
    </Card>
  );
}
