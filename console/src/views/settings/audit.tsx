import { useInfiniteQuery } from "@tanstack/react-query";
import { cursorPagesQuery } from "../../api/queries";
import { record, text, time } from "../../format";
import { Card, Empty, Loaded } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { Table } from "../../ui/table";

const inWords = (detail: unknown) =>
  Object.entries(record(detail))
    .filter(([, value]) => value !== null && value !== false)
    .map(([key, value]) => (value === true ? key : `${key}: ${text(value)}`))
    .join(", ");

export function Audit() {
  const entries = useInfiniteQuery(cursorPagesQuery("GET /api/audit", { limit: 50 }));
  return (
    <Card title="Audit log" about="Who changed what. It is kept for good.">
      <Loaded of={entries}>
        {({ data }) => (
          <Table
            rows={data}
            id={(entry) => entry.id}
            empty={
              <Empty title="Nothing has been changed yet">Saving a connector, a secret or a token adds an entry.</Empty>
            }
            columns={{
              When: ({ at }) => time(at),
              Who: ({ actor }) => actor,
              Action: ({ action }) => <code>{action}</code>,
              Subject: ({ subject }) => subject,
              Detail: ({ detail }) => <span className="clipped muted">{inWords(detail)}</span>,
            }}
          />
        )}
      </Loaded>
      <Pagination query={entries} />
    </Card>
  );
}
