// A stdio MCP server with one prompt and one resource, and no dependencies.
import process from "node:process";
import { createInterface } from "node:readline";

const CITIES = { uri: "guide://cities", name: "cities", mimeType: "application/json" };

const handlers = {
  ping: () => ({}),
  initialize: () => ({
    protocolVersion: "2025-11-25",
    capabilities: { prompts: {}, resources: {} },
    serverInfo: { name: "guide", version: "1.0.0" },
  }),
  "prompts/list": () => ({
    prompts: [{ name: "what_to_wear", description: "Asks what to wear", arguments: [{ name: "city", required: true }] }],
  }),
  "prompts/get": (params) => ({
    messages: [{ role: "user", content: { type: "text", text: `What should I wear in ${params.arguments.city}?` } }],
  }),
  "resources/list": () => ({ resources: [CITIES] }),
  "resources/templates/list": () => ({ resourceTemplates: [] }),
  "resources/read": () => ({ contents: [{ ...CITIES, text: JSON.stringify(["Bergen", "Oslo", "Tromsø"]) }] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const reply = Object.hasOwn(handlers, method)
    ? { result: handlers[method](params) }
    : { error: { code: -32601, message: "Method not found" } };
  process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, ...reply })}\n`);
}
