import { count, duration, record, text } from "../../format";
import { Card } from "../../ui/page";
import { Some } from "../../ui/show-more-list";
import { Fold, Tree } from "../../ui/value";

type Entry = Record<string, unknown>;

const DIRECTIONS: Record<string, string> = { sent: "→ sent", received: "← received" };
const CALLS = ["tools/call", "prompts/get", "resources/read"];

/** Every call opens a connection of its own. That part is folded away, unless it is where things ended. */
export function Transcript({ entries }: { entries: unknown[] }) {
  const all = entries.map(record);
  const call = Math.max(
    0,
    all.findIndex(({ content }) => CALLS.includes(text(record(content).method))),
  );
  return (
    <Card title="Wire transcript">
      <div className="wire">
        {call > 0 && (
          <Fold summary={<span className="muted">{count(call, "message")} to connect</span>}>
            <Some of={all.slice(0, call)}>{(entry, at) => <Message key={at} entry={entry} />}</Some>
          </Fold>
        )}
        <Some of={all.slice(call)}>
          {(entry, at) => <Message key={at} entry={entry} open={call > 0 && at === 0} />}
        </Some>
      </div>
    </Card>
  );
}

function Message({ entry: { atMs, kind, content }, open }: { entry: Entry; open?: boolean }) {
  const { method, id, status, error } = record(content);
  const what = text(method ?? (id === undefined ? "" : error ? "error" : "result"));
  const detail = [id !== undefined && `#${text(id)}`, text(status), `at ${duration(Number(atMs))}`].filter(Boolean);
  const summary = (
    <>
      <span className="muted">{DIRECTIONS[text(kind)] ?? text(kind)}</span> {what}{" "}
      <span className="muted">{detail.join(" · ")}</span>
    </>
  );
  return (
    <Fold open={open} summary={summary}>
      <Tree value={content} />
    </Fold>
  );
}
