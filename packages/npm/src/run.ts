import { execFile, spawnSync } from "node:child_process";
import { binaryPath } from "./binary.js";
import { argumentsOf, type CheckOptions } from "./options.js";

export interface Finished<Printed> {
  printed: Printed;
  hasSucceeded: boolean;
  stderr: string;
}

function settingsOf({ cwd, env, signal }: CheckOptions) {
  return { cwd, signal, env: { ...process.env, ...env }, encoding: "utf8", maxBuffer: Infinity } as const;
}

/** With nothing printed, the run did not take place. Standard error then says why. */
function parse<Printed>(stdout: string, stderr: string, cause: Error | null | undefined): Printed {
  if (!stdout) throw new Error(stderr?.trim() || `toolvouch ended with no result. ${cause?.message ?? ""}`);
  return JSON.parse(stdout) as Printed;
}

/** Runs `toolvouch check` with flags that make it print JSON. */
export async function run<Printed>(options: CheckOptions, flags: string[]): Promise<Finished<Printed>> {
  const [error, stdout, stderr] = await new Promise<[Error | null, string, string]>((resolve) => {
    execFile(binaryPath(), argumentsOf(options, flags), settingsOf(options), (...ended) => resolve(ended));
  });
  options.signal?.throwIfAborted();
  return { printed: parse(stdout, stderr, error), hasSucceeded: error === null, stderr };
}

export function runSync<Printed>(options: CheckOptions, flags: string[]): Printed {
  const { stdout, stderr, error } = spawnSync(binaryPath(), argumentsOf(options, flags), settingsOf(options));
  return parse(stdout, stderr, error);
}
