// A small MCP server whose one tool answers after as many milliseconds as its path says.
// `GET /` gives how many calls it has answered, and the time from the first call's start to the last one's end.
import http from "node:http";

let [calls, first, last] = [0, undefined, 0];
const results = {
  "server/discover": { supportedVersions: ["2026-07-28"], capabilities: { tools: {} } },
  "tools/list": { tools: [{ name: "ping", inputSchema: { type: "object" } }] },
  "tools/call": { content: [{ type: "text", text: "pong" }] },
};

const server = http.createServer(async (request, response) => {
  const json = (body) => response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
  if (request.method === "GET") return json({ calls, ms: last - first });
  const { id, method } = JSON.parse(Buffer.concat(await request.toArray()));
  if (method === "tools/call") {
    first ??= Date.now();
    if (request.url !== "/0") await new Promise((done) => setTimeout(done, Number(request.url.slice(1))));
    [calls, last] = [calls + 1, Date.now()];
  }
  return json({ jsonrpc: "2.0", id, result: { resultType: "complete", ttlMs: 0, cacheScope: "private", ...results[method] } });
});
server.listen(0, "127.0.0.1", () => console.log(String(server.address().port)));
