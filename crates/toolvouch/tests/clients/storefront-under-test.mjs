// The storefront example, with what only tests need: switches, a record of all that it issued, a mint endpoint,
// and a decoy that notes what it is sent. It runs in a copy of the example's folder, and prints its control port.
import { generateKeyPairSync } from "node:crypto";
import { json, text } from "node:stream/consumers";
import { SignJWT, UnsecuredJWT } from "jose";
import { errors } from "oidc-provider";
import { send } from "./shop.mjs";
import { listen, serve, startStorefront } from "./storefront.mjs";

const keyPair = (type, options) => generateKeyPairSync(type, options);
const clientKeys = { rsa: keyPair("rsa", { modulusLength: 2048 }), ec: keyPair("ec", { namedCurve: "P-256" }), ed: keyPair("ed25519") };
const jwk = ({ publicKey }) => publicKey.export({ format: "jwk" });
const machine = { grant_types: ["client_credentials"], response_types: [], redirect_uris: [] };
const settings = {
  password: "open-sesame",
  clients: [
    { ...machine, client_id: "robot", client_secret: "robot-secret+/=" },
    { ...machine, client_id: "signer", token_endpoint_auth_method: "private_key_jwt", jwks: { keys: Object.values(clientKeys).map(jwk) } },
    { ...machine, client_id: "direct", token_endpoint_auth_method: "none", grant_types: ["password"] },
  ],
};
const { shopUrl, issuer, provider } = await startStorefront(settings);
const seen = { issued: [], grants: [], refreshTokensSent: [], decoy: [] };
const grantIds = [];

provider.on("grant.saved", (grant) => grantIds.push(grant.jti));
provider.on("grant.success", ({ body, oidc }) => {
  seen.grants.push(oidc.params.grant_type);
  seen.issued.push(...[body.access_token, body.refresh_token].filter(Boolean));
});
for (const event of ["grant.success", "grant.error"]) {
  provider.on(event, ({ oidc }) => oidc.params?.refresh_token && seen.refreshTokensSent.push(oidc.params.refresh_token));
}

// With `refreshAnswer`, a refresh is carried out, but its answer is lost (`reset`), or never sent (`hold`).
provider.use(async (context, next) => {
  await next();
  if (!settings.refreshAnswer || context.oidc?.params?.grant_type !== "refresh_token") return;
  context.respond = false;
  if (settings.refreshAnswer === "reset") context.socket.destroy();
});

async function passwordGrant(context) {
  const { params, client } = context.oidc;
  if (params.password !== settings.password) throw new errors.InvalidGrant();
  const server = new provider.ResourceServer(params.resource, { scope: params.scope, accessTokenFormat: "jwt" });
  const token = new provider.AccessToken({ accountId: params.username, client, scope: params.scope, resourceServer: server });
  context.body = { access_token: await token.save(), token_type: "Bearer", expires_in: token.expiration };
}
provider.registerGrantType("password", passwordGrant, ["username", "password", "scope", "resource"]);

async function mint(request, response) {
  if (request.headers["x-api-key"] !== "mint-key-123") return send(response, { error: "unknown key" }, 401);
  const { user, fault, overrides } = await json(request);
  const claims = { sub: user.id, iss: controlUrl, aud: "shop", plan: "gold", ...overrides };
  const expiry = fault === "expired" ? "1 hour ago" : "1 hour";
  const { privateKey } = fault === "signature" ? keyPair("ec", { namedCurve: "P-256" }) : clientKeys.ec;
  const jwt =
    fault === "unsigned"
      ? new UnsecuredJWT(claims).setExpirationTime(expiry).encode()
      : await new SignJWT(claims).setProtectedHeader({ alg: "ES256" }).setExpirationTime(expiry).sign(privateKey);
  seen.issued.push(jwt);
  send(response, { data: { jwt } });
}

// Its path says which resource and which provider it claims: /RESOURCE/PROVIDER, each `own` or `real`.
const [decoy, decoyUrl] = await listen();
serve(decoy, async (request, response) => {
  seen.decoy.push(`${request.url} ${request.rawHeaders} ${await text(request)}`);
  const [, path, resource, named] = /protected-resource(\/(\w+)\/(\w+))/.exec(request.url) ?? [];
  if (path) {
    const servers = [named === "own" ? decoyUrl : issuer];
    return send(response, { resource: resource === "own" ? decoyUrl + path : `${shopUrl}/mcp`, authorization_servers: servers });
  }
  if (!request.url.includes("oauth-authorization-server")) return response.writeHead(401).end();
  const endpoints = { authorization_endpoint: `${decoyUrl}/auth`, token_endpoint: `${decoyUrl}/token` };
  send(response, { issuer: decoyUrl, ...endpoints, response_types_supported: ["code"], code_challenge_methods_supported: ["S256"] });
});

const [control, controlUrl] = await listen();
serve(control, async (request, response) => {
  if (request.url === "/mint") return mint(request, response);
  if (request.url === "/keys") return send(response, { keys: [jwk(clientKeys.ec)] });
  if (request.url === "/settings") Object.assign(settings, await json(request));
  else if (request.url === "/revoke") {
    settings.blockedTokens = [...seen.issued];
    await Promise.all(grantIds.map(async (id) => (await provider.Grant.find(id))?.destroy()));
  } else if (request.url !== "/") return response.writeHead(404).end();
  const privateKeys = Object.values(clientKeys).map(({ privateKey }) => privateKey.export({ format: "pem", type: "pkcs8" }));
  send(response, { shopUrl, issuer, decoyUrl, privateKeys, ...seen });
});
console.log(control.address().port);
