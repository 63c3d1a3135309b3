// The OAuth provider. It keeps everything in memory, and revokes a grant whose refresh token is used twice.
import { randomUUID } from "node:crypto";
import { exportJWK, generateKeyPair } from "jose";
import Provider, { errors } from "oidc-provider";

const DAY = 24 * 60 * 60;

export async function createProvider(issuer, shopUrl, settings) {
  const { privateKey } = await generateKeyPair("RS256", { extractable: true });
  const website = { client_id: "website", token_endpoint_auth_method: "none", redirect_uris: [`${shopUrl}/`] };
  const lifetime = () => settings.tokenSeconds ?? 300;
  return new Provider(issuer, {
    clients: [website, ...(settings.clients ?? [])],
    jwks: { keys: [await exportJWK(privateKey)] },
    cookies: { keys: [randomUUID()] },
    findAccount: (_, id) => ({ accountId: id, claims: () => ({ sub: id }) }),
    rotateRefreshToken: true,
    ttl: { AccessToken: lifetime, ClientCredentials: lifetime, Interaction: DAY, Session: DAY, Grant: 90 * DAY, RefreshToken: 90 * DAY },
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: true },
      clientCredentials: { enabled: true },
      introspection: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo(_, resource) {
          if (resource !== `${shopUrl}/mcp`) throw new errors.InvalidTarget();
          return { scope: "orders.read orders.write", accessTokenFormat: "jwt" };
        },
      },
    },
  });
}
