import { skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { api, ApiError, type Api } from "../../../api/client";
import { useInspectedSuite } from "../../../api/identity";
import { apiQuery } from "../../../api/queries";
import { asArray, asRecord, asText, formatDuration, pluralize } from "../../../format";
import { ActionButton, Button } from "../../../ui/controls";
import { CodeBlock, Collapsible } from "../../../ui/data-display";
import { ErrorMessage, MessageText, WarningMessage } from "../../../ui/page";
import { ShowMoreList } from "../../../ui/show-more-list";
import { StatusBadge } from "../../../ui/status-badge";
import { Change } from "../../explore/drift";
import { Exchanges, SignInSteps, useSignIn } from "./sign-in";
import { disconnect, refresh, restart, type Held, type Session } from "./state";

/** The keys of a definition that a session does not use. */
const UNUSED_KEYS = /^\W*(fixtures|monitor|publish)\b/;

function Badge({ held: { state, ending } }: { held: Held }) {
  if (state === "open") return <StatusBadge status="connected" />;
  if (state === "failed") return <StatusBadge status="failed" label="Not connected" />;
  if (state === "connecting") return <StatusBadge status="connecting" />;
  return <StatusBadge status={["closed", "idle"].includes(ending?.reason ?? "") ? "disconnected" : "lost"} />;
}

export function Connection({ connector, held }: { connector: Api["Connector"]; held: Held }) {
  const { state, session, error, ending, changes } = held;
  const open = state === "open" ? session : undefined;
  const canSignIn = useInspectedSuite() !== undefined && connector.kind === "url";
  const signIn = useSignIn(connector, canSignIn);
  const needsSignIn = canSignIn && error instanceof ApiError && error.details.step === "auth";
  const { name, version } = asRecord(session?.serverInfo);
  const facts = [`${asText(name)} ${asText(version)}`.trim(), session?.protocolVersion, session?.transport];
  return (
    <section className="card connection" aria-label="Connection">
      <div className="row">
        <span role="status">
          <Badge held={held} />
        </span>
        <span className="muted facts">{facts.filter(Boolean).join(" · ")}</span>
        {canSignIn && (
          <Button primary={needsSignIn} disabled={signIn.isStarting} onClick={signIn.start}>
            Sign in with OAuth
          </Button>
        )}
        {open?.protocolVersion && <Ping key={open.id} session={open} />}
        {open && <ActionButton action={() => refresh(open)}>Refresh</ActionButton>}
        {open && <ActionButton action={() => restart(connector, "Restarted.")}>Restart</ActionButton>}
        {open || state === "connecting" ? (
          <ActionButton action={() => disconnect(connector.name, session?.id)}>Disconnect</ActionButton>
        ) : (
          <Button primary={!needsSignIn} onClick={() => void restart(connector)}>
            Connect
          </Button>
        )}
      </div>
      {error && <Failure error={error} />}
      {ending && ending.reason !== "closed" && (
        <p role="alert" className={ending.reason === "idle" ? "note" : "note danger"}>
          <strong>
            <MessageText>{ending.message}</MessageText>
          </strong>
          <span className="line">Connect opens a new session, which has none of this session's state.</span>
        </p>
      )}
      <Stderr text={ending?.stderr} />
      {open && <OutdatedWarning connector={connector} session={open} />}
      {open && changes && <Changes key={open.id} {...changes} />}
      {canSignIn && <SignInSteps {...signIn} />}
    </section>
  );
}

function Ping({ session: { id } }: { session: Session }) {
  const ping = useMutation({ mutationFn: () => api("POST /api/sessions/{id}/ping", { id }) });
  return (
    <>
      {ping.data && <small role="status">Answered in {formatDuration(ping.data.durationMs)}</small>}
      <Button disabled={ping.isPending} onClick={() => ping.mutate()}>
        Ping
      </Button>
      <ErrorMessage error={ping.error} />
    </>
  );
}

const Stderr = ({ text }: { text?: string }) =>
  text ? (
    <figure>
      <figcaption>Standard error</figcaption>
      <CodeBlock>{text}</CodeBlock>
    </figure>
  ) : null;

function Failure({ error }: { error: Error }) {
  const { code = "", details = {} } = error instanceof ApiError ? error : {};
  const exchanges = asArray(details.exchanges);
  return (
    <>
      <ErrorMessage error={error} />
      <Stderr text={asText(details.stderr)} />
      {exchanges.length > 0 && (
        <Collapsible summary={pluralize(exchanges.length, "HTTP request")}>
          <Exchanges exchanges={exchanges} />
        </Collapsible>
      )}
      {code === "overloaded" && <OwnSessions />}
    </>
  );
}

/** At the workspace's limit, ending one of these makes room. */
function OwnSessions() {
  const sessions = useQuery(apiQuery("GET /api/sessions", {}));
  return (
    <div className="row">
      {sessions.data?.data.map(({ id, connector }) => (
        <ActionButton key={id} action={() => disconnect(connector, id).then(() => sessions.refetch())}>
          Disconnect {connector}
        </ActionButton>
      ))}
    </div>
  );
}

function OutdatedWarning({ connector, session }: { connector: Api["Connector"]; session: Session }) {
  const versions = { name: connector.name, from: session.version ?? connector.version, to: connector.version };
  const comparison = useQuery(
    apiQuery("GET /api/connectors/{name}/compare", versions.from === versions.to ? skipToken : versions),
  );
  const isOutdated = comparison.data?.changes.some(({ path }) => !UNUSED_KEYS.test(path)) ?? false;
  // A JavaScript tool or a package has no state that a new session would lose.
  const isReplaced = isOutdated && session.protocolVersion == null;
  useEffect(() => void (isReplaced && restart(connector)), [isReplaced]);
  if (!isOutdated || isReplaced) return null;
  return (
    <WarningMessage>
      {`This session uses version ${versions.from} of the connector. Press Restart to use version ${versions.to}.`}
    </WarningMessage>
  );
}

function Changes({ cause, differences }: NonNullable<Held["changes"]>) {
  if (differences.length === 0) return <p className="muted">{cause} No definition changed.</p>;
  return (
    <Collapsible
      open={differences.length <= 3}
      summary={`${cause} ${pluralize(differences.length, "change")} to definitions.`}
    >
      <ShowMoreList items={differences}>{(change, index) => <Change key={index} change={change} />}</ShowMoreList>
    </Collapsible>
  );
}
