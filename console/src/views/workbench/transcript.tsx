import { asRecord, asText, formatDuration } from "../../format";
import { Collapsible, JsonTree } from "../../ui/data-display";
import { Card } from "../../ui/page";
import { ShowMoreList } from "../../ui/show-more-list";

type Entry = Record<string, unknown>;

const DIRECTIONS: Record<string, string> = { sent: "→ sent", received: "← received" };
const MAX_SUBJECT_LENGTH = 80;
const CALL_METHODS = ["tools/call", "prompts/get", "resources/read"];

export function Transcript({ entries }: { entries: unknown[] }) {
  const all = entries.map(asRecord);
  const callIndex = all.findIndex(({ content }) => CALL_METHODS.includes(asText(asRecord(content).method)));
  return (
    <Card title="Wire transcript">
      <div className="transcript">
        <ShowMoreList items={all}>
          {(entry, index) => <Message key={index} entry={entry} open={index === callIndex} />}
        </ShowMoreList>
      </div>
    </Card>
  );
}

export function Message({ entry: { atMs, kind, content }, open }: { entry: Entry; open?: boolean }) {
  const { method, params, id, status, error } = asRecord(content);
  const title = asText(method ?? (id === undefined ? "" : error ? "error" : "result"));
  const { name, uri } = asRecord(params);
  const subject = asText(name ?? uri).slice(0, MAX_SUBJECT_LENGTH);
  const detail = [
    subject,
    id !== undefined && `#${asText(id)}`,
    asText(status),
    `at ${formatDuration(Number(atMs))}`,
  ].filter(Boolean);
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
