import type { CheckOptions } from "./options.js";
import { run } from "./run.js";
import type { components } from "./schemas.js";

export { binaryPath } from "./binary.js";
export type { CheckOptions };
export type RunReport = components["schemas"]["RunReport"];
export type ConnectorReport = components["schemas"]["ConnectorReport"];
export type StepReport = components["schemas"]["StepReport"];

/**
 * Runs `toolvouch check` once, and gives its JSON report. Only the verdict `passed` means that the tools work.
 * It rejects if there is no report, as for an invalid suite, or if a report file could not be written.
 */
export async function check(options: CheckOptions = {}): Promise<RunReport> {
  const { printed, hasSucceeded, stderr } = await run<RunReport>(options, ["--json"]);
  if (!hasSucceeded && ["passed", "reachable_only"].includes(printed.verdict)) throw new Error(stderr.trim());
  return printed;
}
