import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { text } from "node:stream/consumers";

const tool = (execute) => ({ description: "Makes a request", execute });

async function get(url, options) {
  const [response] = await once((url.startsWith("https") ? https : http).get(url, options), "response");
  return { status: response.statusCode, body: await text(response) };
}

export const byFetch = tool(async ({ url, ...options }) => {
  const response = await fetch(url, options);
  return { status: response.status, body: await response.text() };
});
export const byNode = tool(({ url }) => get(url, {}));
export const byOwnAgent = tool(({ url }) => get(url, { agent: new (url.startsWith("https") ? https : http).Agent({ keepAlive: true }) }));
export const byAxios = tool(async ({ url }) => {
  const { status, data } = await (await import("axios")).default.get(url, { validateStatus: null });
  return { status, body: data };
});
export const byNodeSocket = tool(({ url }) => once(net.connect(new URL(url).port, "127.0.0.1"), "connect"));
export const byDenoSocket = tool(({ url }) => Deno.connect({ hostname: "127.0.0.1", port: Number(new URL(url).port) }));
