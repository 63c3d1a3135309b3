// The provider's login and consent pages. Every customer has the one password of `settings`.
import { text } from "node:stream/consumers";

const CUSTOMERS = ["test-customer-1", "test-customer-2"];

const login = (notice = "") => `<h1>Sign in to the storefront</h1><p>${notice}</p>
  <form method="post">
    <p><label>Username <input name="username" autocomplete="username" required></label>
    <p><label>Password <input name="password" type="password" required></label>
    <p><button>Sign in</button>
  </form>`;
const CONSENT = `<h1>Let this application use your orders?</h1><form method="post"><button>Allow</button></form>`;

export function show(response, body) {
  response.writeHead(200, { "content-type": "text/html; charset=utf-8" });
  response.end(`<!doctype html><html lang="en"><title>Storefront</title>${body}</html>`);
}

export function withLoginPages(provider, settings) {
  const rest = provider.callback();
  return async (request, response) => {
    if (!request.url.startsWith("/interaction/")) return rest(request, response);
    const interaction = await provider.interactionDetails(request, response);
    const isLogin = interaction.prompt.name === "login";
    if (request.method !== "POST") return show(response, isLogin ? login() : CONSENT);
    if (!isLogin) {
      return provider.interactionFinished(request, response, { consent: { grantId: await grant(provider, interaction) } });
    }
    const { username, password } = Object.fromEntries(new URLSearchParams(await text(request)));
    if (!CUSTOMERS.includes(username) || password !== settings.password) {
      return show(response, login("Wrong username or password."));
    }
    return provider.interactionFinished(request, response, { login: { accountId: username } });
  };
}

function grant(provider, { session, params, prompt: { details } }) {
  const granted = new provider.Grant({ accountId: session.accountId, clientId: params.client_id });
  granted.addOIDCScope(params.scope ?? "");
  for (const [resource, scopes] of Object.entries(details.missingResourceScopes ?? {})) {
    granted.addResourceScope(resource, scopes.join(" "));
  }
  return granted.save();
}
