//! How the client proves who it is at a provider's endpoint, with a second try in Okta's way.

use base64::prelude::{BASE64_STANDARD, Engine};
use secrecy::ExposeSecret;
use toolvouch_net::HeaderMap;
use toolvouch_net::header::AUTHORIZATION;
use url::Url;

use super::Result;
use super::authenticator::Authenticator;
use super::discovery::Provider;
use super::jose::SigningKey;
use super::provider_client::ProviderResponse;
use super::registered_client::Client;
use super::token_endpoint::Denied;

pub const METHODS: &str = "token_endpoint_auth_methods_supported";
pub const BASIC: &str = "client_secret_basic";
pub const POST: &str = "client_secret_post";

impl Authenticator {
    /// Posts a form with the client's authentication.
    pub(super) async fn post_as(
        &self,
        client: &Client,
        provider: &Provider,
        (purpose, url): (&str, &Url),
        form: Vec<(&str, String)>,
    ) -> std::result::Result<ProviderResponse, Denied> {
        let post = async |proof: &ClientAuthentication<'_>| {
            let mut form = form.clone();
            let headers = proof.apply(&client.id, &mut form)?;
            Ok::<_, Denied>(self.web.post_form(purpose, url, headers, &form).await?)
        };
        let proof = self.proof(client, provider, url);
        let answer = post(&proof).await?;
        match proof.alternative(&answer, url) {
            Some(alternative) => post(&alternative).await,
            None => Ok(answer),
        }
    }

    fn proof<'a>(
        &'a self,
        client: &'a Client,
        provider: &'a Provider,
        url: &'a Url,
    ) -> ClientAuthentication<'a> {
        let (secret, key) = match client.registered_for {
            Some(_) => (client.secret.as_ref(), None),
            None => (self.account.client_secret.as_ref(), self.account.private_key.as_ref()),
        };
        let only_posts = provider.lists(METHODS, POST) && !provider.lists(METHODS, BASIC);
        let method = client.method.as_deref().unwrap_or(if only_posts { POST } else { BASIC });
        let secret = secret
            .map(ExposeSecret::expose_secret)
            .inspect(|secret| self.web.redactor.add_secret(secret));
        match (key, secret) {
            (Some(key), _) => {
                // With only a `token_url` the issuer is not known, and RFC 7523 allows the endpoint
                // in its place.
                let is_discovered = provider.0.get("response_types_supported").is_some();
                ClientAuthentication::Assertion {
                    key,
                    audience: if is_discovered { provider.issuer() } else { url.as_str() },
                }
            }
            (_, Some(secret)) if method == POST => ClientAuthentication::Post(secret),
            (_, Some(secret)) if method != "none" => {
                ClientAuthentication::Basic { secret, repeats_id: true }
            }
            _ => ClientAuthentication::Public,
        }
    }
}

/// How a client authenticates to the provider.
enum ClientAuthentication<'a> {
    Public,
    Post(&'a str),
    Basic { secret: &'a str, repeats_id: bool },
    Assertion { key: &'a SigningKey, audience: &'a str },
}

impl<'a> ClientAuthentication<'a> {
    /// Adds to the form, and gives the headers.
    fn apply(&self, client_id: &str, form: &mut Vec<(&str, String)>) -> Result<HeaderMap> {
        let mut headers = HeaderMap::new();
        match *self {
            Self::Public => {}
            Self::Post(secret) => form.push(("client_secret", secret.to_owned())),
            Self::Basic { secret, .. } => {
                let [id, secret] = [client_id, secret].map(|part| {
                    url::form_urlencoded::byte_serialize(part.as_bytes()).collect::<String>()
                });
                let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("{id}:{secret}")));
                headers.insert(AUTHORIZATION, basic.try_into().expect("base64 is plain text"));
            }
            Self::Assertion { key, audience } => {
                let kind = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
                form.push(("client_assertion_type", kind.to_owned()));
                form.push(("client_assertion", key.assert(client_id, audience)?));
            }
        }
        if !matches!(self, Self::Basic { repeats_id: false, .. }) {
            form.push(("client_id", client_id.to_owned()));
        }
        Ok(headers)
    }

    /// Providers disagree on two points, and no metadata tells. A client that is refused has spent
    /// no code or token.
    fn alternative(&self, refusal: &ProviderResponse, endpoint: &'a Url) -> Option<Self> {
        match (self, refusal.json["error"].as_str()?) {
            // Version 1 of the Python SDK needs the id in the form too. Okta takes it for a second
            // credential.
            (&Self::Basic { secret, .. }, "invalid_request") => {
                Some(Self::Basic { secret, repeats_id: false })
            }
            // Okta wants the endpoint. One at another origin than the issuer could be anybody's,
            // and replayed there.
            (&Self::Assertion { key, audience }, "invalid_client") => {
                let is_issuers_own =
                    Url::parse(audience).is_ok_and(|issuer| issuer.origin() == endpoint.origin());
                (is_issuers_own && audience != endpoint.as_str())
                    .then_some(Self::Assertion { key, audience: endpoint.as_str() })
            }
            _ => None,
        }
    }
}
