import { useQuery } from "@tanstack/react-query";
import { allPagesQuery } from "../../api/queries";
import { pluralize } from "../../format";
import { href, Link } from "../../router";
import { MessageText } from "../../ui/page";

/** Shows nothing while every alert of the open incidents has arrived. */
export function UndeliveredAlerts() {
  const alerts = useQuery(allPagesQuery("GET /api/alerts", { failed: true, open: true })).data ?? [];
  const [newest] = alerts;
  if (!newest) return null;
  return (
    <p role="status" aria-label="Undelivered alerts" className="note danger">
      <strong>{pluralize(alerts.length, "alert")} could not be delivered.</strong> "{newest.title}", to {newest.channel}
      : <MessageText>{newest.lastError}</MessageText>. <Link to={href(["settings", "deliveries"])}>View alerts</Link>
    </p>
  );
}
