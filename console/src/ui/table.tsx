import type { ReactNode } from "react";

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
                <td key={name} data-column={name}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
