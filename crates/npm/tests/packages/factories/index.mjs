const tool = (execute) => ({ description: "Tells how it was made", inputSchema: { type: "object" }, execute });

function keyed(key) {
  if (typeof key !== "string") throw new Error("DEMO_API_KEY is required");
  return tool(() => ({ key }));
}

export const plain = tool(() => "plain");
export const withNothing = () => tool(() => "nothing");
export const withOptions = ({ greeting = "options" }) => tool(() => greeting);
export const later = async () => tool(() => "later");

export const fromProcessEnv = () => keyed(process.env.DEMO_API_KEY);
export const fromEnvMap = (env) => keyed(env?.DEMO_API_KEY);
export const fromApiKey = ({ apiKey }) => keyed(apiKey);
export const fromKey = (options) => keyed(options?.key);
export const fromValue = (key) => keyed(key);

export const throwsWhenRun = ({ apiKey } = {}) => tool(() => keyed(apiKey).execute());
export const refusesWhenRun = (options) => tool(() => (options?.key ? { key: options.key } : "Error: an API key is required"));

export class Lookup {
  name = "lookup";
  description = "Is invoked as LangChain's tools are";
  schema = { type: "object" };

  constructor({ apiKey } = {}) {
    this.tool = keyed(apiKey);
  }

  invoke() {
    return this.tool.execute();
  }
}

export const several = (key) => ({ first: keyed(key), second: tool(() => "second"), label: "not a tool" });
export const listed = () => [{ name: "only", ...tool(() => "only") }];
export const toolkit = { getTools: async () => [{ name: "kept", ...tool(() => "kept") }] };
export const forAgents = { type: "function", description: "Takes JSON", parameters: {}, invoke: (_context, json) => json };

export function brokenTool() {
  throw new RangeError("a bug in the factory");
}

// None of these is a tool.
export const VERSION = "1.0.0";
export const all = { plain };
export const slugify = (text) => text.toLowerCase();
export const wrapTool = (inner) => ({ description: inner.description.trim(), execute: inner.execute });
export const neverReturns = () => new Promise(() => setTimeout(() => {}, 3_600_000));
export const main = () => process.exit(2);
export const leavesRejection = () => void Promise.reject(new Error("left behind"));
export const wipe = () => fetch(process.env.DEMO_URL ?? "data:,", { method: "DELETE" });
export class Client {
  constructor(key) {
    keyed(key);
  }
}
