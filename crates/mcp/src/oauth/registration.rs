//! The OAuth client's identity: a client that was registered beforehand, a metadata document, or a
//! new registration.

use base64::prelude::{BASE64_STANDARD, Engine};
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use toolvouch_net::header::{AUTHORIZATION, CONTENT_TYPE};
use toolvouch_net::{HeaderMap, HeaderValue, StatusCode};
use url::Url;

use super::authenticator::Authenticator;
use super::discovery::Provider;
use super::jose::SigningKey;
use super::provider_client::ProviderResponse;
use super::registered_client::Client;
use super::token_endpoint::Denied;
use super::{Result, failed};

const METHODS: &str = "token_endpoint_auth_methods_supported";
const BASIC: &str = "client_secret_basic";
const POST: &str = "client_secret_post";

impl Authenticator {
    pub(super) fn own_client(&self) -> Option<Client> {
        self.account.client_id.clone().map(|id| Client { id, ..Client::default() })
    }

    pub(super) async fn client_for(
        &self,
        provider: &Provider,
        redirect_uri: &Url,
        scopes: &[String],
    ) -> Result<Client> {
        let takes_documents = provider.0["client_id_metadata_document_supported"] == true;
        let document = self.account.client_metadata_url.clone().filter(|_| takes_documents);
        match self.own_client().or(document.map(|id| Client { id, ..Client::default() })) {
            Some(client) => Ok(client),
            None if provider.has("registration_endpoint") => {
                self.register(provider, redirect_uri, scopes).await
            }
            None => Err(failed(
                format!(
                    "The provider {} does not let clients register themselves",
                    provider.issuer()
                ),
                format!(
                    "Register a client there with the redirect URI {redirect_uri}, and give the account its `client_id`{}.",
                    if takes_documents { ", or give it a `client_metadata_url`" } else { "" }
                ),
            )),
        }
    }

    async fn register(
        &self,
        provider: &Provider,
        redirect_uri: &Url,
        scopes: &[String],
    ) -> Result<Client> {
        const PURPOSE: &str = "client registration";
        let url = provider.endpoint("registration_endpoint")?;
        let method =
            ["none", BASIC, POST].into_iter().find(|method| provider.lists(METHODS, method));
        let metadata = json!({
            "client_name": "toolvouch",
            "application_type": if toolvouch_net::is_loopback(redirect_uri) { "native" } else { "web" },
            "redirect_uris": [redirect_uri.as_str()],
            "grant_types": ["authorization_code", "refresh_token"],
            "response_types": ["code"],
            "token_endpoint_auth_method": method.unwrap_or(BASIC),
        });
        let headers =
            HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
        let send = |metadata: &Value| {
            self.web.ask(PURPOSE, &url, headers.clone(), Some(metadata.to_string()))
        };
        let mut scoped = metadata.clone();
        let scopes = provider.with_offline_access(scopes);
        if !scopes.is_empty() {
            scoped["scope"] = scopes.join(" ").into();
        }
        let mut answer = send(&scoped).await?;
        // Some providers allow a client only the scopes that it registered. Others refuse to
        // register a resource's.
        if answer.status == StatusCode::BAD_REQUEST && !scopes.is_empty() {
            answer = send(&metadata).await?;
        }
        let text = |key: &str| answer.json[key].as_str().filter(|text| !text.is_empty());
        let secrets = ["client_secret", "registration_access_token"].into_iter().filter_map(text);
        secrets.for_each(|secret| self.web.redactor.add_secret(secret));
        let Some(id) = text("client_id").filter(|_| answer.status.is_success()) else {
            let fix = format!(
                "Make the provider accept the redirect URI {redirect_uri}, or register a client there and give the account its `client_id`."
            );
            return Err(answer.failure(PURPOSE, &url, fix));
        };
        Ok(Client {
            id: id.to_owned(),
            registered_for: Some(redirect_uri.to_string()),
            secret: text("client_secret").map(Into::into),
            method: text("token_endpoint_auth_method").or(method).map(str::to_owned),
        })
    }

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
