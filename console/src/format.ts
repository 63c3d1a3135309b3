export const words = (name: string) =>
  ["api", "mcp"].includes(name)
    ? name.toUpperCase()
    : name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

export const count = (amount: number, noun: string) =>
  `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;

export const duration = (ms: number) => (ms < 1000 ? `${Math.round(ms)}\u00a0ms` : `${(ms / 1000).toFixed(1)}\u00a0s`);

export const bytes = (size: number) => (size < 1e6 ? `${Math.ceil(size / 1e3)} kB` : `${(size / 1e6).toFixed(1)} MB`);

const TIME = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
export const time = (at: string | number) => TIME.format(new Date(at)).replaceAll(" ", "\u00a0");

export const pretty = (value: unknown) => JSON.stringify(value, null, 2) ?? "undefined";

export const text = (value: unknown) => (typeof value === "string" ? value : value == null ? "" : pretty(value));

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** What a server sends may have any shape, so these two read it without trusting it. */
export const record = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
export const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export function parseJson(source: string, what: string): unknown {
  try {
    return source.trim() ? JSON.parse(source) : undefined;
  } catch (error) {
    throw new Error(`${what} must be JSON: ${(error as Error).message}`, { cause: error });
  }
}

export const commaList = (source: string) => source.split(/[\s,]+/).filter(Boolean);
