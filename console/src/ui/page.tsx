import { useEffect, type ReactNode } from "react";
import { ApiError } from "../api/client";
import { asText } from "../format";
import { Link } from "../router";

interface HeadingProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Page({ title, description, actions, children }: HeadingProps) {
  useEffect(() => void (document.title = `${title} · toolvouch`), [title]);
  return (
    <>
      <header className="heading">
        <div>
          <h1>{title}</h1>
          {description && <p className="muted">{description}</p>}
        </div>
        <div className="row">{actions}</div>
      </header>
      {children}
    </>
  );
}

export function Card({ title, description, actions, children }: HeadingProps) {
  return (
    <section className="card" aria-label={title}>
      <header className="heading">
        <div>
          <h2>{title}</h2>
          {description && <p className="muted">{description}</p>}
        </div>
        <div className="row">{actions}</div>
      </header>
      {children}
    </section>
  );
}

export function EmptyState({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <strong>{title}</strong>
      <div className="muted">{children}</div>
    </div>
  );
}

const HEADER_ADVICE = '`headers: { Authorization: "Bearer ${TOKEN}" }` in the suite, or with `--header`';
const CONSOLE_HEADER_ADVICE = '`"headers": { "Authorization": "Bearer TOKEN" }` on the tab "Definition and versions"';

/** Renders a message, with the parts between backticks as code. */
export function MessageText({ children }: { children?: string | null }) {
  // A connector that is added here has no suite file and no command line.
  const text = children?.replace(HEADER_ADVICE, CONSOLE_HEADER_ADVICE);
  return <>{text?.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

export function WarningMessage({ children }: { children?: string | null }) {
  if (!children) return null;
  return (
    <p role="status" className="note warning">
      <MessageText>{children}</MessageText>
    </p>
  );
}

export function ErrorMessage({ error }: { error?: Error | null }) {
  if (!error) return null;
  const own = { message: error.message, fix: error instanceof ApiError ? error.fix : "", path: "" };
  const problems = error instanceof ApiError && error.problems.length > 0 ? error.problems : [own];
  return (
    <div role="alert" className="note danger">
      {problems.map(({ message, fix, path }, index) => (
        <p key={index}>
          <strong>
            <MessageText>{asText(message)}</MessageText>
          </strong>{" "}
          {path ? <code>{asText(path)}</code> : null}
          {fix ? (
            <span className="line">
              <MessageText>{asText(fix)}</MessageText>
            </span>
          ) : null}
        </p>
      ))}
    </div>
  );
}

export function QueryResult<T>({
  query,
  children,
}: {
  query: { data?: T; error: Error | null };
  children: (data: T) => ReactNode;
}) {
  // If a refetch fails, the earlier data stays below the error. A lost connection has its own banner.
  const refetchError = query.error instanceof ApiError && query.error.code ? query.error : undefined;
  if (query.data !== undefined)
    return (
      <>
        <ErrorMessage error={refetchError} />
        {children(query.data)}
      </>
    );
  return query.error ? <ErrorMessage error={query.error} /> : <p className="muted loading">Loading…</p>;
}

export function DescriptionList({ items }: { items: Record<string, ReactNode> }) {
  const shown = Object.entries(items).filter(([, value]) => value != null && value !== false && value !== "");
  return (
    <dl className="description-list">
      {shown.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Tabs that each have their own URL. */
export function TabLinks({ links, current }: { links: [label: string, to: string][]; current: number }) {
  return (
    <nav className="tabs" aria-label="Sections">
      {links.map(([label, to], index) => (
        <Link key={to} to={to} aria-current={index === current ? "page" : undefined}>
          {label}
        </Link>
      ))}
    </nav>
  );
}
