import { useInfiniteQuery } from "@tanstack/react-query";
import { api } from "../../api/client";
import { cursorPagesQuery } from "../../api/queries";
import { time } from "../../format";
import { href, Link } from "../../router";
import { Action } from "../../ui/controls";
import { Card, Empty, Loaded } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { Table } from "../../ui/table";

export function Shares() {
  const shares = useInfiniteQuery(cursorPagesQuery("GET /api/shares", {}));
  return (
    <Card title="Shared reports" about="Each can be read by anybody who has its link.">
      <Loaded of={shares}>
        {({ data }) => (
          <Table
            rows={data}
            id={(share) => share.id}
            empty={
              <Empty title="Nothing is shared">
                Open a <Link to={href(["runs"])}>run</Link>, and press Share.
              </Empty>
            }
            columns={{
              Run: ({ runId }) => <Link to={href(["runs", runId])}>{runId}</Link>,
              "Shared by": ({ author }) => author,
              Until: ({ expiresAt }) => time(expiresAt),
              Actions: ({ id }) => <Action run={() => api("DELETE /api/shares/{id}", { id })}>Revoke</Action>,
            }}
          />
        )}
      </Loaded>
      <Pagination query={shares} />
    </Card>
  );
}
