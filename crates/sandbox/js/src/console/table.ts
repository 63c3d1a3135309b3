// `console.table`.
import { isObject } from "../web/webidl";
import { inspect } from "./inspect";
import { padToWidth, widthOf } from "./layout";

/** A heading, then a cell for each row. */
type Column = [heading: string, cells: (string | undefined)[]];

function showCell(value: unknown): string {
  const isWide = isObject(value) && !Array.isArray(value) && Object.keys(value).length > 2;
  return inspect(value, { depth: isWide ? -1 : 0, maxArrayLength: 3, breakLength: Infinity });
}

function columnsOf(data: object, only: unknown[] | undefined): Column[] {
  if (data instanceof Map || data instanceof Set) {
    const values = Array.from(data.values(), showCell);
    const keys: Column[] = data instanceof Map ? [["Key", Array.from(data.keys(), showCell)]] : [];
    return [["(iteration index)", values.map((_, index) => String(index))], ...keys, ["Values", values]];
  }
  const byKey = Object.create(null) as Record<string, Column[1]>;
  const primitives: Column[1] = [];
  Object.values(data).forEach((row: unknown, index) => {
    if (!only && !isObject(row)) primitives[index] = showCell(row);
    for (const key of only?.map(String) ?? (isObject(row) ? Object.keys(row) : [])) {
      (byKey[key] ??= [])[index] =
        isObject(row) && Object.hasOwn(row, key) ? showCell(Reflect.get(row, key)) : "";
    }
  });
  const columns: Column[] = [["(index)", Object.keys(data)], ...Object.entries(byKey)];
  return primitives.length > 0 ? [...columns, ["Values", primitives]] : columns;
}

export function drawTable(data: object, only: unknown[] | undefined): string {
  const columns = columnsOf(data, only);
  const widths = columns.map(([heading, cells]) =>
    cells.reduce((most, cell = "") => Math.max(most, widthOf(cell)), widthOf(heading)),
  );
  const rule = (left: string, middle: string, right: string) =>
    left + widths.map((width) => "─".repeat(width + 2)).join(middle) + right;
  const line = (cellOf: (column: Column) => string | undefined) =>
    `│ ${columns.map((column, index) => padToWidth(cellOf(column) ?? "", widths[index] ?? 0, "end")).join(" │ ")} │`;
  const rows = columns[0]?.[1].map((_, row) => line(([, cells]) => cells[row])) ?? [];
  return [
    rule("┌", "┬", "┐"),
    line(([heading]) => heading),
    rule("├", "┼", "┤"),
    ...rows,
    rule("└", "┴", "┘"),
  ].join("\n");
}
