import { useQuery } from "@tanstack/react-query";
import { api, type Api } from "../../api/client";
import { apiQuery } from "../../api/queries";
import { time } from "../../format";
import { Action } from "../../ui/controls";
import { Card, Empty, Facts, Loaded, Prose } from "../../ui/page";
import { Some } from "../../ui/show-more-list";
import { Status } from "../../ui/status";
import { Block } from "../../ui/value";

export function Drift({ name }: { name: string }) {
  const drift = useQuery(apiQuery("GET /api/connectors/{name}/drift", { name }));
  // With the fingerprint, only the changes that are on the screen can be accepted.
  const accept = () =>
    api("POST /api/connectors/{name}/drift/accept", { name }, { fingerprint: drift.data?.fingerprint });
  const actions = (
    <>
      <Action run={() => api("POST /api/connectors/{name}/diff", { name })}>Compare now</Action>
      {drift.data?.level && (
        <Action primary run={accept}>
          Accept
        </Action>
      )}
    </>
  );
  return (
    <Card title="Drift" about="How what it offers differs from the snapshot that was last accepted." actions={actions}>
      <Loaded of={drift}>
        {({ acceptedAt, seenAt, changes }) =>
          acceptedAt ? (
            <>
              <Facts of={{ Accepted: time(acceptedAt), "Last listed": seenAt && time(seenAt) }} />
              {changes.length === 0 && <p>Nothing had changed when it was last listed.</p>}
              <Some of={changes}>{(change, at) => <Change key={at} change={change} />}</Some>
            </>
          ) : (
            <Empty title="There is no snapshot to compare with">
              The first is taken when it is next listed. Press Compare now.
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}

function Change({ change: { level, message, pointer, before, after } }: { change: Api["Difference"] }) {
  return (
    <div className="item" role="group" aria-label={`A ${level} change`}>
      <p>
        <Status of={level} /> <Prose>{message}</Prose>{" "}
        <small className="line">
          <code>{pointer}</code>
        </small>
      </p>
      {(before != null || after != null) && (
        <div className="halves">
          <figure>
            <figcaption>Before</figcaption>
            <Block>{before ?? ""}</Block>
          </figure>
          <figure>
            <figcaption>After</figcaption>
            <Block>{after ?? ""}</Block>
          </figure>
        </div>
      )}
    </div>
  );
}
