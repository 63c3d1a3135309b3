// Notifications, sampling, roots and completion on the official SDK, in whichever revision the client asks for.
// node sdk-features.mjs [PORT]
import { createServer } from "node:http";
import process from "node:process";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { completable, createMcpHandler, inputRequired, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const say = (text) => ({ content: [{ type: "text", text }] });
const port = process.argv[2];
const handler = port && createMcpHandler(create);

function create() {
  const capabilities = { logging: {}, tools: { listChanged: true }, resources: { subscribe: true } };
  const server = new McpServer({ name: "features", version: "1" }, { capabilities });
  server.registerResource("menu", "menu://today", {}, (uri) => ({ contents: [{ uri: uri.href, text: "Tea" }] }));
  server.registerTool("quiet", { description: "Sends nothing" }, () => say("Done"));
  server.registerTool("change_menu", { description: "Sends every notification" }, async ({ mcpReq }) => {
    await mcpReq.notify({ method: "notifications/progress", params: { progressToken: mcpReq._meta.progressToken, progress: 1 } });
    await mcpReq.log("info", "The menu has changed");
    if (handler) {
      handler.notify.toolsChanged();
      handler.notify.resourceUpdated("menu://today");
    } else {
      server.sendToolListChanged();
      await server.server.sendResourceUpdated({ uri: "menu://today" });
    }
    return say("Done");
  });
  server.registerTool("ask", { description: "Asks the model, and for the roots" }, ({ mcpReq: { inputResponses } }) => {
    if (inputResponses) return say(`${inputResponses.model.content.text} in ${inputResponses.roots.roots[0].name}`);
    const messages = [{ role: "user", content: { type: "text", text: "What is served?" } }];
    const inputRequests = { model: inputRequired.createMessage({ messages, maxTokens: 9 }), roots: inputRequired.listRoots() };
    return inputRequired({ inputRequests });
  });
  const drink = completable(z.string(), (typed) => ["tea", "tonic", "water"].filter((name) => name.startsWith(typed)));
  server.registerPrompt("order", { argsSchema: z.object({ drink }) }, () => ({ messages: [] }));
  return server;
}

if (port) createServer(toNodeHandler(handler)).listen(Number(port), "127.0.0.1");
else serveStdio(create);
