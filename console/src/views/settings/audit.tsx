import { useApi } from "../../api/hooks";
import { record, time } from "../../format";
import { Card, Empty, Loaded } from "../../ui/page";
import { Table, usePages } from "../../ui/table";

export function Audit() {
  const pages = usePages();
  const entries = useApi("GET /api/audit", { cursor: pages.cursor, limit: 50 });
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
              Detail: ({ detail }) =>
                Object.keys(record(detail)).length > 0 && <code className="clipped">{JSON.stringify(detail)}</code>,
            }}
          />
        )}
      </Loaded>
      {pages.controls(entries.data?.nextCursor)}
    </Card>
  );
}
