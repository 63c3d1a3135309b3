// Usage: sdk.mjs TOOLS_FOLDER ERA TARGET TOKEN [TOOL ARGUMENTS]
// Lists a server's tools with the official SDK's client, calls one, and prints what it got.
// TARGET is a URL, or a command as a JSON list.
import { createRequire } from "node:module";

const [tools, era, target, token, name, args] = process.argv.slice(2);
const require = createRequire(`${tools}/`);
const { Client, StreamableHTTPClientTransport } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

function transport() {
  if (target.startsWith("http")) {
    return new StreamableHTTPClientTransport(new URL(target), { requestInit: { headers: { authorization: `Bearer ${token}` } } });
  }
  const [command, ...rest] = JSON.parse(target);
  return new StdioClientTransport({ command, args: rest });
}

const mode = era === "2026-07-28" ? { pin: era } : "legacy";
const client = new Client({ name: "tests", version: "1" }, { versionNegotiation: { mode }, capabilities: { elicitation: { form: {} } } });
client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { name: "Ada" } }));
await client.connect(transport());
const listed = await client.listTools();
const progress = [];
const onprogress = ({ message }) => progress.push(message);
const result = name && (await client.callTool({ name, arguments: JSON.parse(args) }, { onprogress }));
console.log(JSON.stringify({ version: client.getNegotiatedProtocolVersion(), tools: listed.tools, result, progress }));
await client.close();
