import { duration, record, text } from "../../format";
import { Card } from "../../ui/page";
import { Some } from "../../ui/table";
import { Fold, Tree } from "../../ui/value";

const DIRECTIONS: Record<string, string> = { sent: "→ sent", received: "← received" };

/** The call itself comes after the handshake and the lists. */
const showEnd = (element: HTMLElement | null) => element?.scrollTo(0, element.scrollHeight);

export function Transcript({ entries }: { entries: unknown[] }) {
  return (
    <Card title="Wire transcript">
      <div className="wire" ref={showEnd}>
        <Some of={entries.map(record)}>
          {({ atMs, kind, content }, at) => {
            const { method, id, status, error } = record(content);
            const what = text(method ?? (id === undefined ? "" : error ? "error" : "result"));
            const detail = [id !== undefined && `#${text(id)}`, text(status), duration(Number(atMs))]
              .filter(Boolean)
              .join(" · ");
            return (
              <Fold
                key={at}
                summary={
                  <>
                    <span className="muted">{DIRECTIONS[text(kind)] ?? text(kind)}</span> {what}{" "}
                    <span className="muted">{detail}</span>
                  </>
                }
              >
                <Tree value={content} />
              </Fold>
            );
          }}
        </Some>
      </div>
    </Card>
  );
}
