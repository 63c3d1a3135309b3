import type { Api } from "../../api/client";

/** "Passed" is used only for fixtures, because only they show that a tool's results are correct. */
export function verdictLabel(task: Api["RunTask"], verdict: Api["RunSummary"]["verdict"]) {
  return task !== "check" && verdict === "passed" ? "No errors found" : undefined;
}
