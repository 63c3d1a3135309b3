import type { ReactNode } from "react";

interface Props<T> {
  rows: T[];
  /** The React key, which keeps a row's state with the row when the list changes. */
  rowKey(row: T, index: number): string | number;
  columns: Record<string, (row: T) => ReactNode>;
  empty?: ReactNode;
}

export function Table<T>({ rows, rowKey, columns, empty }: Props<T>) {
  if (rows.length === 0) return empty;
  return (
    <div className="table-scroll" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {Object.keys(columns).map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={rowKey(row, index)}>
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
