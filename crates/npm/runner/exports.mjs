// The package's modules, and which export a tool's name stands for: `[subpath/]export[.member]`.

import { job } from "./channel.mjs";
import { isTool } from "./tools.mjs";

/** What CommonJS puts only under `default` counts as exported too. @param {Module} module */
export async function load(module) {
  const { default: main, "module.exports": common, ...named } = await import(module.specifier);
  const whole = main ?? common;
  const isHolder = typeof whole === "object" && whole !== null && !Array.isArray(whole) && !isTool(whole);
  /** @type {Record<string, unknown>} */
  const all = isHolder ? { ...whole, ...named } : { ...named, ...(whole === undefined ? {} : { default: whole }) };
  return new Map(Object.entries(all).filter(([name]) => name !== "__esModule"));
}

/**
 * Each module that loads, in order. A subpath may need an optional peer, so only the main module's error is thrown,
 * or the first if none loads.
 * @param {Module[]} modules
 */
export async function* loadEach(modules) {
  const errors = [];
  for (const module of modules) {
    let exports;
    try {
      exports = await load(module);
    } catch (error) {
      if (module.subpath === "") throw error;
      errors.push(error);
      continue;
    }
    yield { subpath: module.subpath, exports };
  }
  if (errors.length > 0 && errors.length === modules.length) throw errors[0];
}

/** @param {string} name @returns {Promise<{value: unknown, member?: string} | undefined>} */
export async function find(name) {
  const prefixed = job.modules.filter(({ subpath }) => subpath !== "" && name.startsWith(`${subpath}/`));
  const own = prefixed.sort((left, right) => right.subpath.length - left.subpath.length)[0];
  const [exported = "", ...path] = name.slice(own ? own.subpath.length + 1 : 0).split(".");
  let byOwnName;
  for await (const { exports } of loadEach(own ? [own] : job.modules)) {
    if (exports.has(exported)) return { value: exports.get(exported), member: path.join(".") || undefined };
    byOwnName ??= [...exports.values()].find((value) => isTool(value) && value.name === name);
  }
  return byOwnName ? { value: byOwnName } : undefined;
}
