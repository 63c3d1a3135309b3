import { useState, type ReactNode } from "react";
import { Button } from "./controls";

interface Props<T> {
  rows: T[];
  /** Tells rows apart as the list changes, so that a row's state stays with it. */
  id(row: T, at: number): string | number;
  columns: Record<string, (row: T) => ReactNode>;
  empty?: ReactNode;
}

export function Table<T>({ rows, id, columns, empty }: Props<T>) {
  if (rows.length === 0) return empty;
  return (
    <div className="scrolls" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {Object.keys(columns).map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, at) => (
            <tr key={id(row, at)}>
              {Object.entries(columns).map(([name, cell]) => (
                <td key={name}>{cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Walks a list by its cursors. Only one page is ever drawn. */
export function usePages(listKey = "") {
  const [state, setState] = useState({ listKey, trail: [] as string[] });
  const trail = state.listKey === listKey ? state.trail : [];
  const controls = (next?: string | null) =>
    (next || trail.length > 0) && (
      <div className="row end">
        <Button disabled={trail.length === 0} onClick={() => setState({ listKey, trail: trail.slice(0, -1) })}>
          Previous
        </Button>
        <Button disabled={!next} onClick={() => next && setState({ listKey, trail: [...trail, next] })}>
          Next
        </Button>
      </div>
    );
  return { cursor: trail.at(-1), controls };
}

/** Draws the start of a long list, and more on request. */
export function Some<T>({ of, children }: { of: T[]; children(item: T, at: number): ReactNode }) {
  const STEP = 100;
  const [shown, setShown] = useState(STEP);
  return (
    <>
      {of.slice(0, shown).map((item, at) => children(item, at))}
      {of.length > shown && (
        <Button onClick={() => setShown(shown + STEP)}>
          Show more ({(of.length - shown).toLocaleString("en")} left)
        </Button>
      )}
    </>
  );
}
