import { asRecord, asText, formatDuration, pluralize } from "../../format";
import { Collapsible, JsonTree } from "../../ui/data-display";
import { Card } from "../../ui/page";
import { ShowMoreList } from "../../ui/show-more-list";

type Entry = Record<string, unknown>;

const DIRECTIONS: Record<string, string> = { sent: "→ sent", received: "← received" };
const CALL_METHODS = ["tools/call", "prompts/get", "resources/read"];

/** Every call opens its own connection. The handshake is collapsed, unless the call was never sent. */
export function Transcript({ entries }: { entries: unknown[] }) {
  const all = entries.map(asRecord);
  const callIndex = Math.max(
    0,
    all.findIndex(({ content }) => CALL_METHODS.includes(asText(asRecord(content).method))),
  );
  return (
    <Card title="Wire transcript">
      <div className="transcript">
        {callIndex > 0 && (
          <Collapsible summary={<span className="muted">Handshake ({pluralize(callIndex, "message")})</span>}>
            <ShowMoreList items={all.slice(0, callIndex)}>
              {(entry, index) => <Message key={index} entry={entry} />}
            </ShowMoreList>
          </Collapsible>
        )}
        <ShowMoreList items={all.slice(callIndex)}>
          {(entry, index) => <Message key={index} entry={entry} open={callIndex > 0 && index === 0} />}
        </ShowMoreList>
      </div>
    </Card>
  );
}

function Message({ entry: { atMs, kind, content }, open }: { entry: Entry; open?: boolean }) {
  const { method, id, status, error } = asRecord(content);
  const title = asText(method ?? (id === undefined ? "" : error ? "error" : "result"));
  const detail = [id !== undefined && `#${asText(id)}`, asText(status), `at ${formatDuration(Number(atMs))}`].filter(
    Boolean,
  );
  const summary = (
    <>
      <span className="muted">{DIRECTIONS[asText(kind)] ?? asText(kind)}</span> {title}{" "}
      <span className="muted">{detail.join(" · ")}</span>
    </>
  );
  return (
    <Collapsible open={open} summary={summary}>
      <JsonTree value={content} />
    </Collapsible>
  );
}
