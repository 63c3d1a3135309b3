// Tools of OpenAI's agents SDK. Their `invoke` catches what `execute` throws, and returns text for the model.

const APOLOGY = /^An error occurred while running the tool\. Please try again\./;
const TIMED_OUT = /^Tool '[^']*' timed out after \d+ms\.$/;

/**
 * Gives the result, or throws what `execute` threw. The SDK has no hook for that error, but it is the rejection of
 * the last promise that `invoke` calls `catch` on before it returns.
 * @param {Tool} tool @param {string} json
 */
export async function invokeAgentTool(tool, json) {
  const nativeCatch = Promise.prototype.catch;
  /** @type {Promise<unknown>[]} */
  const guarded = [];
  Promise.prototype.catch = function (/** @type {Parameters<typeof nativeCatch>[0]} */ onRejected) {
    guarded.push(this);
    return this.then(undefined, onRejected);
  };
  let pending;
  try {
    pending = tool.invoke?.({ context: {} }, json);
  } finally {
    Promise.prototype.catch = nativeCatch;
  }
  const isFromSdk = "needsApproval" in tool;
  /** @type {unknown[]} */
  const thrown = [];
  if (isFromSdk) guarded.at(-1)?.catch((error) => thrown.push(error));
  const result = await pending;
  if (thrown.length > 0) throw thrown[0];
  if (typeof result === "string" && (APOLOGY.test(result) || TIMED_OUT.test(result))) throw new Error(result);
  return result;
}

/** Why the SDK refused the arguments, if that is what it threw. @param {unknown} thrown */
export function argumentIssues(thrown) {
  const { name, message, originalError } = Object(thrown);
  return name === "InvalidToolInputError" ? String(originalError?.message ?? message) : undefined;
}
