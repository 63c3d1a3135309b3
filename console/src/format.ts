import { isRawJson, readJson } from "./json";

export const humanize = (name: string) =>
  ["api", "mcp"].includes(name)
    ? name.toUpperCase()
    : name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

export const pluralize = (amount: number, noun: string) =>
  `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;

export const formatDuration = (ms: number) =>
  ms < 1000 ? `${Math.round(ms)}\u00a0ms` : `${(ms / 1000).toFixed(1)}\u00a0s`;

export const formatBytes = (size: number) =>
  size < 1e6 ? `${Math.ceil(size / 1e3)} kB` : `${(size / 1e6).toFixed(1)} MB`;

const TIME_FORMAT = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
});
export const formatTime = (timestamp: string | number) =>
  TIME_FORMAT.format(new Date(timestamp)).replaceAll(" ", "\u00a0");

export const prettyJson = (value: unknown) => JSON.stringify(value, null, 2) ?? "undefined";

export const asText = (value: unknown) => (typeof value === "string" ? value : value == null ? "" : prettyJson(value));

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !isRawJson(value);

/** Data from an MCP server may have any shape, so these two return an empty value for the wrong type. */
export const asRecord = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
export const asArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export function parseJson(source: string, label: string): unknown {
  try {
    return source.trim() ? readJson(source) : undefined;
  } catch (error) {
    throw new Error(`${label} must be valid JSON: ${(error as Error).message}`, { cause: error });
  }
}

export const splitList = (source: string) => source.split(/[\s,]+/).filter(Boolean);

const sortKeys = (_: string, value: unknown) =>
  isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b))) : value;

/** The same text for equal values, whatever the order of their keys. */
export const canonicalJson = (value: unknown) => JSON.stringify(value, sortKeys) ?? "undefined";

export const includesText = (text: string, search: string) => text.toLowerCase().includes(search.trim().toLowerCase());

export const escapeRegExp = (text: string) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

/** Any other address from a server, such as a `javascript:` one, must not become a link. */
export const isWebAddress = (url: string) => /^https?:\/\//i.test(url);

export const splitLines = (source: string) =>
  source
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
