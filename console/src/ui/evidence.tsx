import type { Api } from "../api/client";
import { duration, pretty } from "../format";
import { href, Link } from "../router";
import { Prose } from "./page";
import { Some } from "./show-more-list";
import { Status } from "./status";
import { Block, Fold, LongText } from "./value";

export function ConsoleOutput({ entries }: { entries: Api["ConsoleEntry"][] }) {
  return (
    <Fold key={String(entries.length > 0)} open={entries.length > 0} summary={`Console (${entries.length})`}>
      <div className="tree" role="log" aria-label="Console output" tabIndex={0}>
        {entries.length === 0 && <span className="muted">Nothing was logged.</span>}
        <Some of={entries}>
          {({ level, message }, at) => (
            <div key={at} className={`entry level-${level}`}>
              <span className="muted">{level}</span>
              <span>
                <LongText>{message}</LongText>
              </span>
            </div>
          )}
        </Some>
      </div>
    </Fold>
  );
}

export function TestRows({ rows }: { rows: Api["TestRow"][] }) {
  return rows.map((row, at) => (
    <div key={at} className="item" role="group" aria-label={row.name}>
      <div className="row">
        <Status of={row.status} />
        <span className="grows">{row.name}</span>
        <small>{duration(row.durationMs)}</small>
      </div>
      {row.message && <p className="muted">{row.message}</p>}
      {(row.expected !== undefined || row.actual !== undefined) && (
        <div className="halves">
          <figure>
            <figcaption>Expected</figcaption>
            <Block>{pretty(row.expected)}</Block>
          </figure>
          <figure>
            <figcaption>Actual</figcaption>
            <Block>{pretty(row.actual)}</Block>
          </figure>
        </div>
      )}
    </div>
  ));
}

export function Thrown({ error }: { error: Api["GuestError"] }) {
  return (
    <div className="note bad">
      <p>
        <strong>
          {error.type}
          {error.line ? ` at line ${error.line}` : ""}:
        </strong>{" "}
        <LongText>{error.message}</LongText>
      </p>
      {error.stack && (
        <Fold summary="Stack">
          <Block>{error.stack}</Block>
        </Fold>
      )}
    </div>
  );
}

export const Fix = ({ children }: { children?: string | null }) =>
  children ? (
    <p className="note">
      <strong>Fix</strong> <Prose>{children}</Prose>{" "}
      {children.includes("/api/secrets") && <Link to={href(["settings", "secrets"])}>Open the secrets</Link>}
    </p>
  ) : null;
