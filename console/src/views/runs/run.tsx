import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { address, api, stream, type Api } from "../../api/client";
import { connection } from "../../api/connection";
import { apiQuery } from "../../api/queries";
import { invalidateTopics } from "../../api/query-client";
import { duration, time, words } from "../../format";
import { href, Link } from "../../router";
import { Button, ShownOnce } from "../../ui/controls";
import { Card, Facts, Loaded, Page, Problem, Prose } from "../../ui/page";
import { Status, worstFirst } from "../../ui/status";
import { ConnectorSteps } from "./steps";

interface RunEvent {
  connector?: string;
  step?: string;
  message?: string;
  done?: number;
  total?: number;
  report?: Api["ConnectorReport"];
}

/** The events are stored, so following anew after a lost connection gives all of them again. */
function useEvents(id: string, isUnderWay: boolean) {
  const [events, setEvents] = useState<RunEvent[]>([]);
  const isLost = connection.use() === "lost";
  useEffect(() => {
    if (!isUnderWay || isLost) return;
    const following = new AbortController();
    const onEvent = (name: string, event: unknown) =>
      setEvents((old) => (name === "started" ? [] : [...old, event as RunEvent]));
    const refetchRun = () => invalidateTopics(["runs"]);
    stream("GET /api/runs/{id}/events", { id }, undefined, { signal: following.signal, onEvent }).then(
      refetchRun,
      refetchRun,
    );
    return () => following.abort();
  }, [id, isUnderWay, isLost]);
  return events;
}

function UnderWay({ name, events }: { name: string; events: RunEvent[] }) {
  const last = events.at(-1);
  if (last?.report) return <ConnectorSteps report={last.report} />;
  const steps = [...new Set(events.flatMap((event) => event.step ?? []))];
  const progress = last?.message ?? (last?.total ? `${last.done} of ${last.total} fixtures` : "");
  return (
    <Card title={name} actions={<Status of="running" />}>
      {steps.map((step, at) => (
        <div key={step} className="item step" role="group" aria-label={words(step)}>
          <Status of={at === steps.length - 1 ? "running" : "done"} />
          <strong>{words(step)}</strong>
          <span className="muted" role="status">
            {at === steps.length - 1 && progress}
          </span>
        </div>
      ))}
    </Card>
  );
}

export function RunPage({ id }: { id: string }) {
  const run = useQuery(apiQuery("GET /api/runs/{id}", { id }));
  const isFinished = run.data?.status === "finished";
  const events = useEvents(id, run.data !== undefined && !isFinished);
  const share = useMutation({ mutationFn: () => api("POST /api/runs/{id}/share", { id }, {}) });
  const formats = [
    ["html", "HTML", "html"],
    ["markdown", "Markdown", "md"],
    ["junit", "JUnit", "xml"],
  ] as const;
  const actions = isFinished && (
    <>
      <small>Download</small>
      {formats.map(([format, label, ending]) => (
        <a
          key={format}
          className="button"
          download={`report.${ending}`}
          href={address("GET /api/runs/{id}/report", { id, format })}
        >
          {label}
        </a>
      ))}
      <Button primary needs="editor" disabled={share.isPending} onClick={() => share.mutate()}>
        Share
      </Button>
    </>
  );
  return (
    <Page title="Run" about={<Prose>{run.data?.summary}</Prose>} actions={actions}>
      <Problem error={share.error} />
      {share.data?.url && (
        <>
          <ShownOnce what="link" value={share.data.url} />
          <p className="muted">
            Anybody who has it can read this report until {time(share.data.expiresAt)}. An editor can revoke it under
            Settings.
          </p>
        </>
      )}
      <Loaded of={run}>
        {({ verdict, status, createdAt, source, durationMs, connectors }) => (
          <>
            <Facts
              of={{
                Verdict: (
                  <output aria-label="Verdict">
                    <Status of={verdict ?? status} />
                  </output>
                ),
                Started: time(createdAt),
                Source: words(source),
                Took: durationMs != null && duration(durationMs),
                Calls: <Link to={href(["logs"], { run: id })}>Their logs</Link>,
              }}
            />
            {isFinished
              ? connectors
                  .toSorted((a, b) => worstFirst(a.verdict, b.verdict))
                  .map((report) => <ConnectorSteps key={report.name} report={report} />)
              : [...new Set(events.flatMap((event) => event.connector ?? []))].map((name) => (
                  <UnderWay key={name} name={name} events={events.filter((event) => event.connector === name)} />
                ))}
          </>
        )}
      </Loaded>
    </Page>
  );
}
