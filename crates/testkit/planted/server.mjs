// `node server.mjs bug|twin`: a stdio server with one side of each pair of planted tools.

import { createInterface } from "node:readline";
import { pairs } from "./server-tools.mjs";

const side = process.argv[2];
const server = { diesAtNextMessage: false };

function typesOf(value) {
  if (value === null) return ["null"];
  if (Array.isArray(value)) return ["array"];
  return Number.isInteger(value) ? ["integer", "number"] : [typeof value];
}

const holds = {
  type: (wanted, value) => typesOf(value).some((type) => [wanted].flat().includes(type)),
  required: (names, value) => names.every((name) => name in value),
  enum: (choices, value) => choices.includes(value),
  minimum: (least, value) => value >= least,
  maximum: (most, value) => value <= most,
  format: (_date, value) => /^\d{4}-\d\d-\d\d$/.test(value),
};

function validate(schema, value, name, skips) {
  for (const keyword of Object.keys(holds).filter((keyword) => keyword in schema && keyword !== skips)) {
    if (!holds[keyword](schema[keyword], value)) throw new Error(`Invalid arguments: ${name} breaks \`${keyword}\``);
  }
  for (const [field, inner] of Object.entries(schema.properties ?? {})) {
    if (field in value) validate(inner, value[field], field, skips);
  }
  if (schema.items) for (const item of value) validate(schema.items, item, name, skips);
}

async function call({ name, arguments: args = {} }) {
  const pair = pairs[name];
  try {
    validate(pair.input, args, "the input", side === "bug" && pair.skips);
    const value = await (pair[side] ?? pair.bug)(args, server);
    return { content: [{ type: "text", text: JSON.stringify(value) }], structuredContent: pair.output && value };
  } catch (error) {
    return { content: [{ type: "text", text: error.message }], isError: true };
  }
}

const tools = Object.entries(pairs).map(([name, { input, output, finds }]) => ({
  name,
  description: finds,
  inputSchema: input,
  outputSchema: output,
  annotations: { readOnlyHint: true },
}));
const methods = {
  initialize: () => ({ protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: side, version: "1" } }),
  ping: () => ({}),
  "tools/list": () => ({ tools }),
  "tools/call": call,
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  if (server.diesAtNextMessage) process.exit(71);
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const answer = methods[method] ? { result: await methods[method](params) } : { error: { code: -32601, message: "Method not found" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
