// A server with state, on the first generation of the official SDK. It writes each tool's name to calls.log.
// node counter.mjs [PORT]
import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import process from "node:process";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

const sessions = new Map();

function create() {
  const server = new McpServer({ name: "counter", version: "1" }, { instructions: "Count things" });
  let count = 0;
  const add = (name, run) =>
    server.registerTool(name, { description: name }, async (extra) => {
      appendFileSync("calls.log", `${name}\n`);
      return { content: [{ type: "text", text: String(await run(extra)) }] };
    });
  add("count", () => ++count);
  add("pid", () => process.pid);
  add("greet", async ({ requestId }) => {
    const requestedSchema = { type: "object", properties: { name: { type: "string" } } };
    const { action, content } = await server.server.elicitInput({ message: "Who are you?", requestedSchema }, { relatedRequestId: requestId });
    return action === "accept" ? `Hello, ${content.name}` : action;
  });
  add("hang", ({ signal }) => new Promise(() => signal.addEventListener("abort", () => appendFileSync("calls.log", "cancelled\n"))));
  add("grow", () => add("new_tool", () => "new") && "grown");
  add("log", () => console.error(`The key is ${process.env.API_KEY}`) ?? "logged");
  add("die", () => console.error("Out of memory") ?? process.exit(3));
  add("forget", () => sessions.clear() ?? "forgotten");
  return server;
}

async function serve(request, response) {
  const id = request.headers["mcp-session-id"];
  if (id) return sessions.get(id)?.handleRequest(request, response) ?? response.writeHead(404).end();
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (session) => void sessions.set(session, transport),
  });
  await create().connect(transport);
  return transport.handleRequest(request, response);
}

if (process.argv[2]) createServer(serve).listen(Number(process.argv[2]), "127.0.0.1");
else await create().connect(new StdioServerTransport());
