// Loopback servers that the tests control.
import { fork } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { ROOT } from "./harness.mjs";

export async function listen(test, handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  test.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** It answers nothing until it is opened, so that a test can look at work that is under way. */
export async function gate(test) {
  const { promise, resolve: open } = Promise.withResolvers();
  return { open, url: await listen(test, (_, response) => promise.then(() => response.end("open"))) };
}

/** An MCP server with these tools. `answer` gets each call's `params`, and gives its result. */
export function mcpServer(test, tools, answer) {
  const methods = {
    initialize: () => ({
      protocolVersion: "2025-11-25",
      capabilities: { tools: {} },
      serverInfo: { name: "peer", version: "1" },
    }),
    "tools/list": () => ({ tools: tools.map((tool) => ({ inputSchema: { type: "object" }, ...tool })) }),
    "tools/call": answer,
  };
  return listen(test, async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method, params } = JSON.parse(await text(request));
    if (id === undefined) return response.writeHead(202).end();
    const outcome = methods[method]
      ? { result: await methods[method](params) }
      : { error: { code: -32601, message: "Method not found" } };
    response
      .writeHead(200, { "content-type": "application/json" })
      .end(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
  });
}

export const saying = (text) => ({ content: [{ type: "text", text }] });

/** The example shop, and its real OpenID provider. */
export async function storefront(test) {
  const cwd = mkdtempSync(join(tmpdir(), "toolvouch-storefront-"));
  cpSync(join(ROOT, "examples/storefront"), cwd, { recursive: true, filter: (path) => !path.endsWith("node_modules") });
  symlinkSync(join(ROOT, ".tools/node/node_modules"), join(cwd, "node_modules"));
  const shop = fork(join(import.meta.dirname, "storefront-process.mjs"), {
    cwd,
    execArgv: [],
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  test.after(() => shop.kill() && rmSync(cwd, { recursive: true }));
  const said = async () => (await once(shop, "message", { signal: AbortSignal.timeout(60_000) }))[0];
  return { ...(await said()), set: (changes) => shop.send(changes) && said() };
}
