/** An element of what `formatToParts` returns. */
export interface Part {
  type: string;
  value: string;
}

export function joinParts(parts: Part[]): string {
  let text = "";
  for (const part of parts) text += part.value;
  return text;
}
