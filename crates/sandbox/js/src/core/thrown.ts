// Turns whatever guest code threw into text, without ever throwing itself.
import type { Thrown } from "../host";
import { load } from "../link";
import { bare, slice, toText } from "./intrinsics";

const LONGEST_TEXT = 16_384;

function bounded(text: string): string {
  return text.length > LONGEST_TEXT ? slice(text, 0, LONGEST_TEXT) + "..." : text;
}

function field(value: unknown, key: string): unknown {
  try {
    return (value as Record<string, unknown> | null | undefined)?.[key];
  } catch {
    return undefined;
  }
}

function textField(value: unknown, key: string): string | undefined {
  const text = field(value, key);
  return typeof text === "string" ? bounded(text) : undefined;
}

function show(value: unknown): string {
  if (value === "") return "An empty string was thrown";
  if (value === null || value === undefined) return `${toText(value)} was thrown`;
  if (typeof value !== "object" && typeof value !== "function") return bounded(toText(value));
  try {
    return bounded(load("inspect").inspect(value, { breakLength: Infinity }));
  } catch {
    return "A value that cannot be printed was thrown";
  }
}

export function describeThrown(value: unknown): Thrown {
  const message = textField(value, "message");
  if (message === undefined) return bare({ name: "Error", message: show(value) });
  // "fetch failed" says nothing without its cause.
  const cause = textField(field(value, "cause"), "message");
  return bare({
    name: textField(value, "name") || "Error",
    message: cause ? `${message} (cause: ${cause})` : message,
    stack: textField(value, "stack"),
  });
}
