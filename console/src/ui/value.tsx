import { useMemo, useState, type ReactNode } from "react";
import type { Api } from "../api/client";
import { count, isRecord, pretty } from "../format";
import { isExact } from "../json";
import { Button } from "./controls";
import { Some } from "./show-more-list";
import { Table } from "./table";

const CHARACTERS = 10_000;

/** A browser takes seconds to lay out megabytes, so long text comes in parts. */
export function LongText({ children }: { children: string }) {
  const [shown, setShown] = useState(CHARACTERS);
  const left = children.length - shown;
  return (
    <>
      {children.slice(0, shown)}
      {left > 0 && (
        <Button onClick={() => setShown(shown + 5 * CHARACTERS)}>Show more ({count(left, "character")} left)</Button>
      )}
    </>
  );
}

export const Block = ({ children }: { children: string }) => (
  <pre tabIndex={0}>
    <LongText>{children}</LongText>
  </pre>
);

/** Its content is drawn only while it is open. */
export function Fold({ summary, open = false, children }: { summary: ReactNode; open?: boolean; children: ReactNode }) {
  const [isOpen, setOpen] = useState(open);
  return (
    <details
      open={isOpen}
      onToggle={(event) => event.target === event.currentTarget && setOpen(event.currentTarget.open)}
    >
      <summary>{summary}</summary>
      {isOpen && <div className="folded">{children}</div>}
    </details>
  );
}

function Branch({ name, value, opens }: { name?: string; value: unknown; opens: number }) {
  const entries = useMemo(() => (Array.isArray(value) || isRecord(value) ? Object.entries(value) : []), [value]);
  const label = name !== undefined && <span className="muted">{name}: </span>;
  if (entries.length === 0) {
    return (
      <div className="leaf">
        {label}
        <span className={`json-${isExact(value) ? "number" : typeof value}`}>
          <LongText>{pretty(value)}</LongText>
        </span>
      </div>
    );
  }
  const size = Array.isArray(value) ? `[${count(entries.length, "item")}]` : `{${count(entries.length, "field")}}`;
  const below = entries.length > 20 ? 0 : opens - 1;
  return (
    <Fold
      open={opens > 0}
      summary={
        <>
          {label}
          <span className="muted">{size}</span>
        </>
      }
    >
      <Some of={entries}>{([key, inner]) => <Branch key={key} name={key} value={inner} opens={below} />}</Some>
    </Fold>
  );
}

export const Tree = ({ value }: { value: unknown }) => (
  <div className="tree" tabIndex={0}>
    <Branch value={value} opens={3} />
  </div>
);

export function Changes({ of }: { of: Api["Change"][] }) {
  const side = (value: unknown) =>
    value === undefined ? <span className="muted">Not there</span> : <Block>{pretty(value)}</Block>;
  return (
    <Table
      rows={of}
      id={(change) => change.path}
      empty={<p className="muted">They do not differ.</p>}
      columns={{
        Where: (change) => <code>{change.path}</code>,
        "Before and after": ({ diff, before, after }) =>
          diff ? (
            <Diff>{diff}</Diff>
          ) : (
            <div className="halves">
              {side(before)}
              {side(after)}
            </div>
          ),
      }}
    />
  );
}

/** In a check's diff the `+` lines are the wrong answer, so they are the red ones. */
export function Diff({ children, ofCheck }: { children: string; ofCheck?: boolean }) {
  const [green, red] = ofCheck ? ["-", "+"] : ["+", "-"];
  const kind = (line: string) => (line.startsWith(green) ? "right" : line.startsWith(red) ? "wrong" : "");
  return (
    <pre tabIndex={0}>
      <Some of={children.trimEnd().split("\n")}>
        {(line, at) => (
          <span key={at} className={`line ${kind(line)}`}>
            {line}
          </span>
        )}
      </Some>
    </pre>
  );
}
