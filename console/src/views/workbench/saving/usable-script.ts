import { api, ApiError } from "../../../api/client";
import type { CompletedCall } from "../calls";

/** Throws if the script does not run on the call's result, or has no test. */
export async function requireUsableScript({ kind, response }: CompletedCall, script: string) {
  const result = response.result ?? { content: [] };
  const { error, tests } = await api("POST /api/tests/run", {}, { test: script, kind, result });
  if (error && (response.result != null || error.type === "SyntaxError"))
    throw new ApiError({ message: `The test script does not run. ${error.message}`, fix: "Correct it under Tests." });
  if (!error && tests.length === 0)
    throw new ApiError({ message: "The script has no test", fix: "Add a `test(...)` under Tests, or clear it." });
}
