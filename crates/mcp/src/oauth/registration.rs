//! The OAuth client's identity: a client that was registered beforehand, a metadata document, or a
//! new registration.

use serde_json::{Value, json};
use toolvouch_net::header::CONTENT_TYPE;
use toolvouch_net::{HeaderMap, HeaderValue, StatusCode};
use url::Url;

use super::authenticator::Authenticator;
use super::client_authentication::{BASIC, METHODS, POST};
use super::discovery::Provider;
use super::registered_client::Client;
use super::{Result, failed};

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
}
