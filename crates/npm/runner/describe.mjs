// Lists the package's tools: those that are named, or else every export that is one or makes one.

import { explain, job, receive, send } from "./channel.mjs";
import { find, loadEach } from "./exports.mjs";
import { jsonSchemaOf } from "./schema.mjs";
import { deservesNextWay, isAccident, isTool, isToolClass, make, membersOf, schemaOf, waysFor } from "./tools.mjs";

/** How long a function gets to show that it is a factory. */
const GUESS_MS = 1000;
/** The same for one that is named, or has a factory's name. */
const NAMED_MS = 15_000;
const WANTS_KEY = /key|token|secret|credential|environment|\benv\b|auth/i;
const STALLED = Symbol("stalled");

export async function describe() {
  // A command-line entry point among the exports must not end the listing.
  process.exit = Deno.exit = (/** @type {unknown} */ code) => {
    throw new Error(`The package tried to end its process with code ${code ?? 0}`);
  };
  /** @type {Map<string, unknown>} */
  const exports = new Map();
  for await (const module of loadEach(job.modules)) {
    // The import has succeeded, whatever a further subpath does.
    send("stage", "creation");
    for (const [name, value] of module.exports) {
      if (!exports.has(name)) exports.set(name, value);
      else if (exports.get(name) !== value) exports.set(`${module.subpath}/${name}`, value);
    }
  }
  const tools = [];
  if (job.names) {
    for (const name of job.names) tools.push(...(await named(name)));
  } else {
    // Any export is about to be called, and one may be `deleteEverything`.
    send("closeNetwork");
    receive();
    const seen = new Set();
    for (const [name, value] of exports) {
      if (!seen.has(value)) tools.push(...(await guess(name, value, exports)));
      seen.add(value);
    }
  }
  send("described", { exports: [...exports.keys()], tools });
}

/** @param {string} name @returns {Promise<Listed[]>} */
async function named(name) {
  const found = await find(name);
  /** @param {string} stage @param {string} message */
  const lacking = (stage, message) => [{ name, failure: { stage, error: { type: "StructureError", message } } }];
  if (!found) return lacking("not_found", `The package has no export \`${name}\``);
  const { value, member } = found;
  const { tools, failure } = await open(value, NAMED_MS);
  if (member !== undefined && tools.has(member)) return list(name, new Map([["", tools.get(member)]]), failure);
  if (member === undefined && tools.size > 0) return list(name, tools, failure);
  if (failure) return [{ name, failure }];
  if (member !== undefined) return lacking("not_found", `The package has no tool \`${name}\``);
  return lacking("not_a_tool", `\`${name}\` is not a tool or a factory that returns one`);
}

/** @param {string} name @param {unknown} value @param {Map<string, unknown>} exports @returns {Promise<Listed[]>} */
async function guess(name, value, exports) {
  if (typeof value === "function" && value.length > 2) return [];
  const isLikely = typeof value === "function" && /tools?$/i.test(name);
  const { tools, failure, isHelper } = await open(value, isLikely ? NAMED_MS : GUESS_MS);
  // A record of tools that are exported one by one as well adds nothing.
  for (const [key, tool] of tools) if (key !== "" && [...exports.values()].includes(tool)) tools.delete(key);
  if (tools.size > 0) return list(name, tools, failure);
  const isBrokenFactory = failure && !isHelper && typeof value === "function" && looksLikeFactory(name, value, failure.error);
  return isBrokenFactory ? [{ name, failure }] : [];
}

/**
 * A helper throws too when it is given nothing, so a throw alone is no sign.
 * @param {string} name @param {Function} value @param {Thrown} error
 */
function looksLikeFactory(name, value, error) {
  const source = Function.prototype.toString.call(value);
  if (isToolClass(value)) return /\bdescription\b/.test(source) || /Tool$/.test(Object.getPrototypeOf(value).name ?? "");
  const isShaped = /tools?$/i.test(name) || (/\bexecute\b/.test(source) && /\bdescription\b/.test(source));
  return isShaped && (value.length === 0 || (error.type !== "TypeError" && WANTS_KEY.test(error.message)));
}

/**
 * The tools in an export, a lone one under "". When a factory wants a key, it is given a made-up one, which shows
 * its tools and their schemas, or that it is no factory. Nothing made in that way is ever executed.
 * @param {unknown} value @param {number} timeoutMs
 * @returns {Promise<{tools: Map<string, Tool>, failure?: Failure, isHelper?: boolean}>}
 */
async function open(value, timeoutMs) {
  if (typeof value !== "function" || isTool(value)) return { tools: await toolsIn(value).catch(() => new Map()) };
  const { tools, errors } = await tryWays(value, job.env, timeoutMs);
  if (tools.size > 0 || errors.length === 0) return { tools };
  const error = explain(errors.find((thrown) => !isAccident(thrown)) ?? errors[0]);
  const failure = { stage: "creation", error };
  if (!WANTS_KEY.test(error.message)) return { tools, failure };
  const mentioned = error.message.match(/\b[A-Z][A-Z\d]*(_[A-Z\d]+)+\b/g) ?? [];
  const missing = [...new Set([...mentioned, ...job.declaredEnv, "API_KEY"])].filter((name) => !Deno.env.has(name));
  for (const name of missing) Deno.env.set(name, "placeholder");
  const pretended = await tryWays(value, [...job.env, ...missing.map((name) => pair(name, "placeholder"))], timeoutMs);
  for (const name of missing) Deno.env.delete(name);
  return { tools: pretended.tools, failure, isHelper: pretended.hasReturned };
}

/** @param {string} name @param {string} value @returns {[string, string]} */
const pair = (name, value) => [name, value];

/** @param {Function} factory @param {[string, string][]} env @param {number} timeoutMs */
async function tryWays(factory, env, timeoutMs) {
  const errors = [];
  let hasReturned = false;
  for (const way of waysFor(env)) {
    let timer;
    try {
      const late = new Promise((resolve) => (timer = setTimeout(resolve, timeoutMs, STALLED)));
      const tools = await Promise.race([make(factory, way).then(toolsIn), late]);
      if (tools === STALLED) {
        errors.push({ name: "Timeout", message: `The factory did not finish within ${timeoutMs / 1000}s` });
        break;
      }
      if (tools.size > 0) return { tools, errors };
      hasReturned = true;
    } catch (thrown) {
      errors.push(thrown);
      if (!deservesNextWay(env, thrown)) break;
    } finally {
      clearTimeout(timer);
    }
  }
  return { tools: new Map(), errors, hasReturned };
}

/** @param {unknown} value */
const toolsIn = async (value) => (isTool(value) ? new Map([["", value]]) : membersOf(value));

/** @param {string} name @param {Map<string, Tool | undefined>} tools @param {Failure | undefined} failure */
function list(name, tools, failure) {
  return Promise.all(
    [...tools].map(async ([member, tool]) => ({
      name: member === "" ? name : `${name}.${member}`,
      description: typeof tool?.description === "string" ? tool.description : undefined,
      inputSchema: tool && (await jsonSchemaOf(schemaOf(tool)).catch(() => undefined)),
      failure,
    })),
  );
}
