// The HTTP endpoint. The bearer token says which customer is calling.
import { createServer } from "node:http";
import { localhostHostValidation, localhostOriginValidation, toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { bug, customersByToken, port } from "./settings.mjs";
import { createTools } from "./tools.mjs";

const mcp = toNodeHandler(createMcpHandler(({ authInfo }) => createTools(authInfo.clientId)));
const guards = [localhostHostValidation(), localhostOriginValidation()];

function customerOf(token) {
  if (bug === "any-token" && token) return customersByToken.get(token) ?? "acme";
  return customersByToken.get(token);
}

const server = createServer((request, response) => {
  if (!guards.every((allows) => allows(request, response))) return;
  if (request.url !== "/mcp") return response.writeHead(404).end();
  const token = /^Bearer (.+)$/i.exec(request.headers.authorization ?? "")?.[1];
  const customer = customerOf(token);
  if (!customer) return response.writeHead(401, { "www-authenticate": 'Bearer error="invalid_token"' }).end();
  request.auth = { token, clientId: customer, scopes: [] };
  return mcp(request, response);
});
server.listen(port, "127.0.0.1", () => console.log(`Listening on http://127.0.0.1:${server.address().port}/mcp`));
