// Where lines break. The numbers here are those that reproduce Node's output.

const ZERO_WIDTH = /[\p{Cc}\p{Mn}\p{Me}\p{Cf}]/u;
const DOUBLE_WIDTH =
  /[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff01-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}]/u;
const SEPARATOR = ", ";

/** How many terminal columns the text takes. */
export function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  let width = 0;
  for (const character of text.normalize("NFC"))
    width += ZERO_WIDTH.test(character) ? 0 : DOUBLE_WIDTH.test(character) ? 2 : 1;
  return width;
}

export function padToWidth(text: string, width: number, side: "start" | "end"): string {
  const padding = " ".repeat(Math.max(width - widthOf(text), 0));
  return side === "start" ? padding + text : text + padding;
}

/** Aims at a block about as tall as it is wide, and keeps to one column when the lengths are uneven. */
function countColumns(widths: number[], entryCount: number, room: number, compact: number): number {
  const widest = widths.reduce((most, width) => Math.max(most, width), 0);
  const cell = widest + SEPARATOR.length;
  const total = widths.reduce((sum, width) => sum + width + SEPARATOR.length, 0);
  if (cell * 3 >= room || (total / cell <= 5 && widest > 6)) return 1;
  const typicalCell = Math.max(cell - 3 - Math.sqrt(cell - total / entryCount), 1);
  const square = Math.round(Math.sqrt(2.5 * typicalCell * widths.length) / typicalCell);
  return Math.min(square, Math.floor(room / cell), compact * 4, 15);
}

interface GridOptions {
  room: number;
  compact: number;
  alignRight: boolean;
  /** Whether the last entry is "... more items", which gets a line of its own. */
  isCut: boolean;
}

/** Puts the short entries of a long array several to a line. */
export function arrangeInGrid(
  entries: string[],
  { room, compact, alignRight, isCut }: GridOptions,
): string[] {
  if (entries.length <= 6) return entries;
  const cells = isCut ? entries.slice(0, -1) : entries;
  const widths = cells.map(widthOf);
  const columns = countColumns(widths, entries.length, room, compact);
  if (columns <= 1) return entries;

  const columnWidths: number[] = [];
  widths.forEach((width, index) => {
    columnWidths[index % columns] = Math.max(columnWidths[index % columns] ?? 0, width);
  });
  const lines = [];
  for (let start = 0; start < cells.length; start += columns) {
    const padded = cells.slice(start, start + columns).map((cell, column, row) => {
      const width = columnWidths[column] ?? 0;
      const isLast = column === row.length - 1;
      if (alignRight) return padToWidth(cell, width, "start") + (isLast ? "" : SEPARATOR);
      return isLast ? cell : padToWidth(cell + SEPARATOR, width + SEPARATOR.length, "end");
    });
    lines.push(padded.join(""));
  }
  return [...lines, ...entries.slice(cells.length)];
}

export function fitsOnOneLine(opening: string, entries: string[], room: number): boolean {
  const length = entries.reduce((sum, entry) => sum + entry.length + SEPARATOR.length, opening.length + 10);
  return length <= room && !opening.includes("\n") && !entries.some((entry) => entry.includes("\n"));
}

export function indentLines(text: string, indent: number): string {
  return indent === 0 ? text : text.replaceAll("\n", "\n" + " ".repeat(indent));
}
