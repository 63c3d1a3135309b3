// The `console` global. Each call is one entry, sent at once so that it survives a timeout.
import type { Outgoing } from "../host";
import { host, load } from "../link";
import type { InspectOptions } from "./inspect";

type Level = Extract<Outgoing, { type: "console" }>["level"];

const counts = new Map<string, number>();
const timerStarts = new Map<string, number>();
let groupIndent = "";

function format(args: unknown[]): string {
  // The commonest call needs none of the formatting code.
  return args.length === 1 && typeof args[0] === "string" ? args[0] : load("inspect").format(args);
}

function write(level: Level, text: string): void {
  const message = groupIndent ? groupIndent + text.replaceAll("\n", "\n" + groupIndent) : text;
  load("core").wire.send({ type: "console", level, message });
}

function writerFor(level: Level) {
  return (...args: unknown[]) => {
    write(level, format(args));
  };
}

function showDuration(ms: number): string {
  return ms < 1000 ? `${Number(ms.toFixed(3))}ms` : `${(ms / 1000).toFixed(3)}s`;
}

function logElapsed(method: string, label: string, extra: unknown[]): void {
  const start = timerStarts.get(label);
  if (start === undefined) write("warn", `Warning: No such label '${label}' for console.${method}()`);
  else write("log", format(["%s: %s", label, showDuration(host.now() - start), ...extra]));
}

function group(...args: unknown[]): void {
  if (args.length > 0) write("log", format(args));
  groupIndent += "  ";
}

export const console = {
  log: writerFor("log"),
  info: writerFor("info"),
  warn: writerFor("warn"),
  error: writerFor("error"),
  debug: writerFor("debug"),
  dirxml: writerFor("log"),
  group,
  groupCollapsed: group,
  groupEnd(): void {
    groupIndent = groupIndent.slice(2);
  },
  dir(value: unknown, options?: InspectOptions): void {
    write("log", load("inspect").inspect(value, { customInspect: false, ...options }));
  },
  table(data: unknown, columns?: unknown[]): void {
    write(
      "log",
      typeof data === "object" && data !== null ? load("inspect").drawTable(data, columns) : format([data]),
    );
  },
  trace(...args: unknown[]): void {
    const trace = Object.assign(new Error(format(args)), { name: "Trace" });
    write("error", load("inspect").inspect(trace));
  },
  assert(condition: unknown, ...args: unknown[]): void {
    if (condition) return;
    const [first, ...rest] = args;
    write(
      "warn",
      format(
        typeof first === "string" ? [`Assertion failed: ${first}`, ...rest] : ["Assertion failed", ...args],
      ),
    );
  },
  count(label: unknown = "default"): void {
    const count = (counts.get(String(label)) ?? 0) + 1;
    counts.set(String(label), count);
    write("log", `${String(label)}: ${count}`);
  },
  countReset(label: unknown = "default"): void {
    counts.delete(String(label));
  },
  time(label: unknown = "default"): void {
    if (timerStarts.has(String(label)))
      write("warn", `Warning: Label '${String(label)}' already exists for console.time()`);
    else timerStarts.set(String(label), host.now());
  },
  timeLog(label: unknown = "default", ...extra: unknown[]): void {
    logElapsed("timeLog", String(label), extra);
  },
  timeEnd(label: unknown = "default"): void {
    logElapsed("timeEnd", String(label), []);
    timerStarts.delete(String(label));
  },
  clear(): void {
    // As in Node when its output is not a terminal, there is nothing to clear.
  },
};
