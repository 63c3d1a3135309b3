// One execution. After each way of making the tool, the parent either ends the process or asks for the next way.

import { explain, job, receive, send } from "./channel.mjs";
import { find } from "./exports.mjs";
import { linger } from "./linger.mjs";
import { argumentIssues, invokeAgentTool } from "./openai.mjs";
import { deservesNextWay, isAccident, isTool, make, membersOf, schemaOf, waysFor } from "./tools.mjs";

const { stringify } = JSON;

/** @param {Call} call */
export async function execute(call) {
  const found = await find(call.tool);
  if (!found) return fail("not_found", `The package has no export \`${call.tool}\``);
  const { value, member } = found;
  const isFactory = typeof value === "function" && !isTool(value);
  const ways = isFactory ? waysFor(job.env) : [[]];
  let wasMade = false;
  for (const [index, way] of ways.entries()) {
    const isLast = index === ways.length - 1;
    send("stage", "creation");
    let tool, members;
    try {
      const made = isFactory ? await make(value, way) : value;
      members = isTool(made) ? undefined : await membersOf(made);
      tool = member === undefined ? made : members?.get(member);
    } catch (thrown) {
      const hasNext = !isLast && deservesNextWay(job.env, thrown);
      send("attempt", { error: explain(thrown), isAccident: isAccident(thrown), hasNext });
      receive();
      continue;
    }
    if (isTool(tool)) {
      wasMade = true;
      send("attempt", { ...(await run(tool, call)), hasNext: !isLast && job.env.length > 0 });
      receive();
    } else if (isLast && !wasMade) {
      const names = [...(members?.keys() ?? [])].join(", ");
      if (member !== undefined) return fail("not_found", `The package has no tool \`${call.tool}\``);
      const why = names ? `contains several tools. Add a dot and one of: ${names}` : "is not a tool or a factory that returns one";
      return fail("not_a_tool", `\`${call.tool}\` ${why}`);
    }
  }
  send("exhausted");
}

/** @param {string} stage @param {string} message */
function fail(stage, message) {
  send("stage", stage);
  send("attempt", { error: { type: "StructureError", message }, isAccident: true, hasNext: false });
}

/** @param {Tool} tool @param {Call} call @returns {Promise<{json: string | null} | {error: Thrown}>} */
async function run(tool, { params, resultBytes, timeoutMs }) {
  try {
    send("stage", "execution");
    const checked = await check(schemaOf(tool), params);
    if ("issues" in checked) return refuseArguments(checked.issues);
    const options = { abortSignal: AbortSignal.timeout(timeoutMs + 1000), messages: [], toolCallId: "toolvouch" };
    // LangChain's `invoke` parses for itself. That of OpenAI's agents takes a context, and then JSON.
    let result = await (tool.execute
      ? tool.execute(checked.value, options)
      : tool.type === "function"
        ? invokeAgentTool(tool, stringify(params))
        : tool.invoke?.(params));
    if (Symbol.asyncIterator in Object(result)) {
      const values = /** @type {AsyncIterable<unknown>} */ (result);
      result = undefined;
      for await (const value of values) result = value;
    }
    // As JSON it would be `{}`, and a success.
    if (result instanceof Error) throw result;
    const json = stringify(result, readable) ?? "null";
    await linger();
    return { json: json.length > resultBytes ? null : json };
  } catch (thrown) {
    const issues = argumentIssues(thrown);
    return issues === undefined ? { error: explain(thrown) } : refuseArguments(issues);
  }
}

/** @param {string} issues */
function refuseArguments(issues) {
  send("stage", "arguments");
  return { error: { type: "ValidationError", message: `Invalid arguments: ${issues}`.slice(0, 65536) } };
}

/** @param {string} _key @param {unknown} value */
function readable(_key, value) {
  if (typeof value === "bigint") return value.toString();
  return value instanceof Error ? { ...value, name: value.name, message: value.message } : value;
}

/**
 * An agent's SDK parses the arguments first, and a tool counts on the defaults that this fills in.
 * @param {Schema | undefined} schema @param {unknown} params @returns {Promise<{value: unknown} | {issues: string}>}
 */
async function check(schema, params) {
  const outcome = await (schema?.safeParseAsync?.(params) ??
    schema?.["~standard"]?.validate(params) ??
    schema?.validate?.(params));
  if (typeof outcome !== "object" || outcome === null) return { value: params };
  if (outcome.success !== false && !outcome.issues) return { value: outcome.data ?? outcome.value ?? params };
  const issues = (outcome.issues ?? outcome.error?.issues)?.map(({ path = [], message }) =>
    path.length > 0 ? `${path.map((step) => String(Object(step).key ?? step)).join(".")}: ${message}` : message,
  );
  return { issues: issues?.join("; ") ?? explain(outcome.error).message };
}
