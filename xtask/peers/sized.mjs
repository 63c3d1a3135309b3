// Usage: node sized.mjs TOOLS ROWS
// A stdio MCP server with this many tools, each of which returns this many rows.
import process from "node:process";
import { createInterface } from "node:readline";

const [tools, rows] = process.argv.slice(2).map(Number);
const many = (length, make) => Array.from({ length }, (_, at) => make(at));
const inputSchema = { type: "object", properties: { id: { type: "string", description: "The id of an order" } } };
const orders = many(rows, (at) => ({ id: `AB-${at}`, status: "shipped", note: 'A "large" teapot, 50% off' }));
const results = {
  initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "sized", version: "1" } },
  ping: {},
  "tools/list": { tools: many(tools, (at) => ({ name: `tool_${at}`, description: `Finds order ${at}`, inputSchema })) },
  "tools/call": { content: [{ type: "text", text: JSON.stringify({ orders }) }] },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  const answer = results[method] ? { result: results[method] } : { error: { code: -32601, message: "Method not found" } };
  if (id !== undefined) process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, ...answer })}\n`);
}
