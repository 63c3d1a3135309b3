// `vars`: a script's view of the suite's vars and captures.

/** Serialisers, promises and Chai look for these on any object. */
const PROBED = ["toJSON", "then", "inspect"];

/** A mistyped name throws, since `undefined` would pass a test such as `not.to.include(vars.id)`. */
export function createVars(values: Record<string, unknown>): Record<string, unknown> {
  return new Proxy(values, {
    get(target, name) {
      if (typeof name === "string" && !(name in target) && !PROBED.includes(name)) {
        const known = Object.keys(target).join(", ") || "nothing";
        throw new ReferenceError(`vars.${name} has no value. vars has: ${known}`);
      }
      return Reflect.get(target, name) as unknown;
    },
  });
}
