import type { Api } from "../api/client";
import { formatDuration, prettyJson } from "../format";
import { href, Link } from "../router";
import { CodeBlock, Collapsible, LongText } from "./data-display";
import { MessageText } from "./page";
import { ShowMoreList } from "./show-more-list";
import { StatusBadge } from "./status-badge";

export function ConsoleOutput({ entries }: { entries: Api["ConsoleEntry"][] }) {
  return (
    <Collapsible key={String(entries.length > 0)} open={entries.length > 0} summary={`Console (${entries.length})`}>
      <div className="tree" role="log" aria-label="Console output" tabIndex={0}>
        {entries.length === 0 && <span className="muted">No console output.</span>}
        <ShowMoreList items={entries}>
          {({ level, message }, index) => (
            <div key={index} className={`log-entry level-${level}`}>
              <span className="muted">{level}</span>
              <span>
                <LongText>{message}</LongText>
              </span>
            </div>
          )}
        </ShowMoreList>
      </div>
    </Collapsible>
  );
}

export function TestResults({ rows }: { rows: Api["TestRow"][] }) {
  return rows.map((row, index) => (
    <div key={index} className="item" role="group" aria-label={row.name}>
      <div className="row">
        <StatusBadge status={row.status} />
        <span className="grow">{row.name}</span>
        <small>{formatDuration(row.durationMs)}</small>
      </div>
      {row.message && <p className="muted">{row.message}</p>}
      {(row.expected !== undefined || row.actual !== undefined) && (
        <div className="two-columns">
          <figure>
            <figcaption>Expected</figcaption>
            <CodeBlock>{prettyJson(row.expected)}</CodeBlock>
          </figure>
          <figure>
            <figcaption>Actual</figcaption>
            <CodeBlock>{prettyJson(row.actual)}</CodeBlock>
          </figure>
        </div>
      )}
    </div>
  ));
}

export function ErrorDetails({ error }: { error: Api["GuestError"] }) {
  return (
    <div className="note danger">
      <p>
        <strong>
          {error.type}
          {error.line ? ` at line ${error.line}` : ""}:
        </strong>{" "}
        <LongText>{error.message}</LongText>
      </p>
      {error.stack && (
        <Collapsible summary="Stack trace">
          <CodeBlock>{error.stack}</CodeBlock>
        </Collapsible>
      )}
    </div>
  );
}

export const FixHint = ({ children }: { children?: string | null }) =>
  children ? (
    <p className="note">
      <strong>Fix:</strong> <MessageText>{children}</MessageText>{" "}
      {children.includes("/api/secrets") && <Link to={href(["settings", "secrets"])}>Manage secrets</Link>}
    </p>
  ) : null;
