import { useEffect, type ReactNode } from "react";
import { ApiError } from "../api/client";
import { text } from "../format";
import { Link } from "../router";

interface Titled {
  title: string;
  about?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Page({ title, about, actions, children }: Titled) {
  useEffect(() => void (document.title = `${title} · toolvouch`), [title]);
  return (
    <>
      <header className="heading">
        <div>
          <h1>{title}</h1>
          {about && <p className="muted">{about}</p>}
        </div>
        <div className="row">{actions}</div>
      </header>
      {children}
    </>
  );
}

export function Card({ title, about, actions, children }: Titled) {
  return (
    <section className="card" aria-label={title}>
      <header className="heading">
        <div>
          <h2>{title}</h2>
          {about && <p className="muted">{about}</p>}
        </div>
        <div className="row">{actions}</div>
      </header>
      {children}
    </section>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <strong>{title}</strong>
      <div className="muted">{children}</div>
    </div>
  );
}

/** Messages mark names with backticks. */
export function Prose({ children }: { children?: string | null }) {
  return <>{children?.split(/`([^`]+)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</>;
}

export function Warning({ children }: { children?: string | null }) {
  if (!children) return null;
  return (
    <p role="status" className="note blocked">
      <Prose>{children}</Prose>
    </p>
  );
}

export function Problem({ error }: { error?: Error | null }) {
  if (!error) return null;
  const own = { message: error.message, fix: error instanceof ApiError ? error.fix : "", path: "" };
  const problems = error instanceof ApiError && error.problems.length > 0 ? error.problems : [own];
  return (
    <div role="alert" className="note bad">
      {problems.map(({ message, fix, path }, at) => (
        <p key={at}>
          <strong>
            <Prose>{text(message)}</Prose>
          </strong>{" "}
          {path ? <code>{text(path)}</code> : null}
          {fix ? (
            <span className="line">
              <Prose>{text(fix)}</Prose>
            </span>
          ) : null}
        </p>
      ))}
    </div>
  );
}

export function Loaded<T>({
  of,
  children,
}: {
  of: { data?: T; error: Error | null };
  children: (data: T) => ReactNode;
}) {
  // What was read before stays, under the refusal to read it again. A lost connection has its own banner.
  const refusal = of.error instanceof ApiError && of.error.code ? of.error : undefined;
  if (of.data !== undefined)
    return (
      <>
        <Problem error={refusal} />
        {children(of.data)}
      </>
    );
  return of.error ? <Problem error={of.error} /> : <p className="muted loading">Loading…</p>;
}

export function Facts({ of }: { of: Record<string, ReactNode> }) {
  const shown = Object.entries(of).filter(([, value]) => value != null && value !== false && value !== "");
  return (
    <dl className="facts">
      {shown.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Tabs that each have an address. */
export function Sections({ links, current }: { links: [label: string, to: string][]; current: number }) {
  return (
    <nav className="tabs" aria-label="Sections">
      {links.map(([label, to], at) => (
        <Link key={to} to={to} aria-current={at === current ? "page" : undefined}>
          {label}
        </Link>
      ))}
    </nav>
  );
}
