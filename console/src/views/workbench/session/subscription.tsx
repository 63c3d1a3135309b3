import { asRecord, pluralize } from "../../../format";
import { ActionButton } from "../../../ui/controls";
import { useEvents } from "./events";
import { setSubscribed, type Session } from "./state";

export function Subscription({ session, uri }: { session: Session; uri: string }) {
  const updates = useEvents(session).filter(({ kind, content }) => {
    const { method, params } = asRecord(content);
    return kind === "notification" && method === "notifications/resources/updated" && asRecord(params).uri === uri;
  });
  if (!asRecord(asRecord(session.capabilities).resources).subscribe) return null;
  const isSubscribed = session.subscriptions.includes(uri);
  return (
    <>
      <ActionButton action={() => setSubscribed(session, uri, !isSubscribed)}>
        {isSubscribed ? "Unsubscribe" : "Subscribe"}
      </ActionButton>
      {updates.length > 0 && <small role="status">Updated {pluralize(updates.length, "time")}</small>}
    </>
  );
}
