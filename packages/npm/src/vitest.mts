import { afterAll, describe, test } from "vitest";
import type { CheckOptions } from "./options.js";
import { type Finished, run, runSync } from "./run.js";

interface Listed {
  tests: { id: number; name: string }[];
}

interface Results {
  tests: { id: number; outcome: "passed" | "failed" | "skipped"; message: string }[];
  problems: string[];
}

/** toolvouch has its own timeouts, and cleans up after them. */
const NO_TIMEOUT = 0;

/** Its stack would point into this file, and not at the fixture. */
function failure(message: string): Error {
  return Object.assign(new Error(message.trimEnd()), { stack: "" });
}

/**
 * Registers a test for each fixture, scenario and ask of a suite. Nothing is called until the first of them runs, and
 * then only what Vitest has selected.
 */
export function describeSuite(suiteOrOptions: string | CheckOptions = {}): void {
  const options = typeof suiteOrOptions === "string" ? { suite: suiteOrOptions } : suiteOrOptions;
  const { tests } = runSync<Listed>(options, ["--list-tests"]);
  let running: Promise<Finished<Results>> | undefined;

  function runOnce(selectedNames: Set<string>): Promise<Finished<Results>> {
    const ids = tests.filter(({ name }) => selectedNames.has(name)).map(({ id }) => id);
    const selection = ids.length < tests.length ? [`--test=${ids.join(",")}`] : [];
    return run(options, ["--test-results", ...selection]);
  }

  describe([options.suite ?? "toolvouch"].flat().join(", "), () => {
    for (const { id, name } of tests) {
      test(name, { timeout: NO_TIMEOUT }, async ({ task, skip }) => {
        const selected = () => (task.suite?.tasks ?? []).filter(({ mode }) => mode !== "skip");
        running ??= runOnce(new Set(selected().map((one) => one.name)));
        const result = (await running).printed.tests.find((one) => one.id === id);
        if (result?.outcome === "skipped") skip(result.message);
        if (result?.outcome !== "passed") throw failure(result?.message ?? "toolvouch gave no result for this test");
      });
    }

    afterAll(async () => {
      // If there are no results, each test has failed with the reason.
      const finished = await running?.catch(() => undefined);
      if (!finished || finished.hasSucceeded) return;
      const { tests, problems } = finished.printed;
      if (problems.length > 0) throw failure(problems.join("\n"));
      if (tests.every(({ outcome }) => outcome !== "failed")) throw failure(finished.stderr);
    });
  });
}
