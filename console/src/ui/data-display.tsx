import { useMemo, useState, type ReactNode } from "react";
import type { Api } from "../api/client";
import { isRecord, pluralize, prettyJson } from "../format";
import { isRawJson } from "../json";
import { Button } from "./controls";
import { ShowMoreList } from "./show-more-list";
import { Table } from "./table";

const INITIAL_LENGTH = 10_000;

/** A browser takes seconds to lay out megabytes, so long text is shown in parts. */
export function LongText({ children }: { children: string }) {
  const [shown, setShown] = useState(INITIAL_LENGTH);
  const remaining = children.length - shown;
  return (
    <>
      {children.slice(0, shown)}
      {remaining > 0 && (
        <Button onClick={() => setShown(shown + 5 * INITIAL_LENGTH)}>
          Show more ({pluralize(remaining, "character")} left)
        </Button>
      )}
    </>
  );
}

export const CodeBlock = ({ children }: { children: string }) => (
  <pre tabIndex={0}>
    <LongText>{children}</LongText>
  </pre>
);

/** Its content is rendered only while it is open. */
export function Collapsible({
  summary,
  open = false,
  children,
}: {
  summary: ReactNode;
  open?: boolean;
  children: ReactNode;
}) {
  const [isOpen, setOpen] = useState(open);
  return (
    <details
      open={isOpen}
      onToggle={(event) => event.target === event.currentTarget && setOpen(event.currentTarget.open)}
    >
      <summary>{summary}</summary>
      {isOpen && <div className="collapsible-content">{children}</div>}
    </details>
  );
}

/** The keys and indexes that lead to a value. */
export type JsonPath = (string | number)[];

interface TreeProps {
  value: unknown;
  /** Makes each value a button. */
  onPick?(path: JsonPath, value: unknown): void;
}

function JsonNode({ path, value, openDepth, onPick }: TreeProps & { path: JsonPath; openDepth: number }) {
  const name = path.at(-1);
  const entries = useMemo(() => (Array.isArray(value) || isRecord(value) ? Object.entries(value) : []), [value]);
  const label = name !== undefined && <span className="muted">{name}: </span>;
  if (entries.length === 0) {
    const text = prettyJson(value);
    const className = `json-${isRawJson(value) ? "number" : typeof value}`;
    return (
      <div className="leaf">
        {label}
        {onPick && text.length <= INITIAL_LENGTH ? (
          <button
            type="button"
            className={`value ${className}`}
            title="Expect or capture this value"
            onClick={() => onPick(path, value)}
          >
            {text}
          </button>
        ) : (
          <span className={className}>
            <LongText>{text}</LongText>
          </span>
        )}
      </div>
    );
  }
  const size = Array.isArray(value)
    ? `[${pluralize(entries.length, "item")}]`
    : `{${pluralize(entries.length, "field")}}`;
  const childDepth = entries.length > 20 ? 0 : openDepth - 1;
  return (
    <Collapsible
      open={openDepth > 0}
      summary={
        <>
          {label}
          <span className="muted">{size}</span>
        </>
      }
    >
      <ShowMoreList items={entries}>
        {([key, inner]) => (
          <JsonNode
            key={key}
            path={[...path, Array.isArray(value) ? Number(key) : key]}
            value={inner}
            openDepth={childDepth}
            onPick={onPick}
          />
        )}
      </ShowMoreList>
    </Collapsible>
  );
}

export const JsonTree = (props: TreeProps) => (
  <div className="tree" tabIndex={0}>
    <JsonNode {...props} path={[]} openDepth={3} />
  </div>
);

export function ChangeTable({ changes }: { changes: Api["Change"][] }) {
  const side = (value: unknown) =>
    value === undefined ? <span className="muted">Not set</span> : <CodeBlock>{prettyJson(value)}</CodeBlock>;
  return (
    <Table
      rows={changes}
      rowKey={(change) => change.path}
      empty={<p className="muted">No differences.</p>}
      columns={{
        Path: (change) => <code>{change.path}</code>,
        "Before and after": ({ diff, before, after }) =>
          diff ? (
            <Diff>{diff}</Diff>
          ) : (
            <div className="two-columns">
              {side(before)}
              {side(after)}
            </div>
          ),
      }}
    />
  );
}

/** In a check's diff the `+` lines are the wrong answer, so they are the red ones. */
export function Diff({ children, addedIsWrong }: { children: string; addedIsWrong?: boolean }) {
  const green = addedIsWrong ? "-" : "+";
  const red = addedIsWrong ? "+" : "-";
  const classOf = (line: string) =>
    line.startsWith(green) ? "text-success" : line.startsWith(red) ? "text-danger" : "";
  return (
    <pre tabIndex={0}>
      <ShowMoreList items={children.trimEnd().split("\n")}>
        {(line, index) => (
          <span key={index} className={`line ${classOf(line)}`}>
            {line}
          </span>
        )}
      </ShowMoreList>
    </pre>
  );
}
