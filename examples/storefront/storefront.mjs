// Starts the shop and its provider, each at an origin of its own. `settings` is read at each request.
import { once } from "node:events";
import { createServer } from "node:http";
import { withLoginPages } from "./login-pages.mjs";
import { createProvider } from "./provider.mjs";
import { createShop } from "./shop.mjs";

export async function listen(port = 0) {
  const server = createServer().listen(port, "127.0.0.1");
  await once(server, "listening");
  return [server, `http://127.0.0.1:${server.address().port}`];
}

export async function startStorefront(settings) {
  const [shopServer, shopUrl] = await listen(settings.shopPort);
  const [providerServer, issuer] = await listen(settings.providerPort);
  const provider = await createProvider(issuer, shopUrl, settings);
  serve(providerServer, withLoginPages(provider, settings));
  serve(shopServer, createShop(shopUrl, issuer, settings));
  return { shopUrl, issuer, provider };
}

export function serve(server, handle) {
  server.on("request", (request, response) =>
    handle(request, response).catch((error) => response.writeHead(400).end(error.message)),
  );
}
