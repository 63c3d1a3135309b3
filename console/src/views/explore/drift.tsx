import { useQuery } from "@tanstack/react-query";
import { api, type Api } from "../../api/client";
import { apiQuery } from "../../api/queries";
import { formatTime } from "../../format";
import { ActionButton } from "../../ui/controls";
import { CodeBlock } from "../../ui/data-display";
import { Card, DescriptionList, EmptyState, MessageText, QueryResult } from "../../ui/page";
import { ShowMoreList } from "../../ui/show-more-list";
import { StatusBadge } from "../../ui/status-badge";

export function Drift({ name }: { name: string }) {
  const drift = useQuery(apiQuery("GET /api/connectors/{name}/drift", { name }));
  // With the fingerprint, only the changes that are on the screen can be accepted.
  const accept = () =>
    api("POST /api/connectors/{name}/drift/accept", { name }, { fingerprint: drift.data?.fingerprint });
  const actions = (
    <>
      <ActionButton action={() => api("POST /api/connectors/{name}/diff", { name })}>Compare now</ActionButton>
      {drift.data?.level && (
        <ActionButton primary action={accept}>
          Accept
        </ActionButton>
      )}
    </>
  );
  return (
    <Card
      title="Drift"
      description="Changes to the connector's tools, prompts and resources since the last accepted snapshot."
      actions={actions}
    >
      <QueryResult query={drift}>
        {({ acceptedAt, seenAt, changes }) =>
          acceptedAt ? (
            <>
              <DescriptionList
                items={{ Accepted: formatTime(acceptedAt), "Last listed": seenAt && formatTime(seenAt) }}
              />
              {seenAt === acceptedAt && changes.length === 0 && (
                <p>
                  This is the first snapshot, so nothing has been compared yet. Later listings are compared with it.
                </p>
              )}
              {seenAt !== acceptedAt && changes.length === 0 && (
                <p>No changes were found when the connector was last listed.</p>
              )}
              <ShowMoreList items={changes}>{(change, index) => <Change key={index} change={change} />}</ShowMoreList>
            </>
          ) : (
            <EmptyState title="There is no snapshot to compare with">
              Press Compare now to take the first snapshot.
            </EmptyState>
          )
        }
      </QueryResult>
    </Card>
  );
}

export function Change({ change: { level, message, pointer, before, after } }: { change: Api["Difference"] }) {
  return (
    <div className="item" role="group" aria-label={`A ${level} change`}>
      <p>
        <StatusBadge status={level} /> <MessageText>{message}</MessageText>{" "}
        <small className="line">
          <code>{pointer}</code>
        </small>
      </p>
      {(before != null || after != null) && (
        <div className="two-columns">
          <figure>
            <figcaption>Before</figcaption>
            <CodeBlock>{before ?? ""}</CodeBlock>
          </figure>
          <figure>
            <figcaption>After</figcaption>
            <CodeBlock>{after ?? ""}</CodeBlock>
          </figure>
        </div>
      )}
    </div>
  );
}
