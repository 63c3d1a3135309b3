//! The test account of a sign-in scenario. Its grants stay in memory, and its provider shows no
//! pages.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use secrecy::SecretString;
use serde_json::Value;
use tokio::sync::{Mutex, OwnedMutexGuard};
use toolvouch_core::model::outcome::{CallFailure, Cause};
use toolvouch_mcp::oauth::{
    Authenticator, Credentials, GrantStore, LockedGrants, Login, Method, ProviderClient, Result,
    SigningKey, StoredGrants, UserAgent,
};
use toolvouch_net::{HeaderMap, HttpClient};
use url::Url;

/// The suite prescribes it, and never fetches it in a scenario that we pass it to.
const METADATA_DOCUMENT: &str = "https://conformance-test.local/client-metadata.json";

pub fn for_scenario(url: &Url, context: &Value) -> Option<Arc<Authenticator>> {
    let scenario = std::env::var("MCP_CONFORMANCE_SCENARIO").ok()?;
    let scenario = scenario.strip_prefix("auth/")?;
    let text = |key: &str| context[key].as_str().map(str::to_owned);
    let method = match scenario.starts_with("client-credentials") {
        true => Method::ClientCredentials,
        false => Method::Agent(Arc::new(FollowsTheRedirect)),
    };
    let account = Credentials {
        client_id: text("client_id"),
        client_secret: text("client_secret").map(Into::into),
        private_key: text("private_key_pem").and_then(|pem| SigningKey::parse(pem.into(), None)),
        client_metadata_url: (scenario == "basic-cimd").then(|| METADATA_DOCUMENT.to_owned()),
        ..Credentials::new("conformance", method)
    };
    let web = ProviderClient::new(None, None, Arc::default());
    Some(Authenticator::new(account, Some(url.clone()), web, Arc::new(InMemory::default())))
}

struct FollowsTheRedirect;

impl UserAgent for FollowsTheRedirect {
    fn login(&self) -> Option<&Login> {
        None
    }

    fn authorize<'a>(&'a self, page: &'a Url, _: &'a Url) -> BoxFuture<'a, Result<Url>> {
        let location = async || {
            let client = HttpClient::new(page, None).ok()?;
            let response =
                client.send(toolvouch_net::Method::GET, page, HeaderMap::new(), None).await.ok()?;
            response.headers().get(toolvouch_net::header::LOCATION)?.to_str().ok()?.parse().ok()
        };
        Box::pin(async move {
            location().await.ok_or(CallFailure::new(Cause::Unauthorized, "No redirect", ""))
        })
    }
}

#[derive(Default)]
struct InMemory(Arc<Mutex<Option<SecretString>>>);

struct Guard(OwnedMutexGuard<Option<SecretString>>);

impl GrantStore for InMemory {
    fn lock(&self) -> BoxFuture<'_, Result<Box<dyn LockedGrants>>> {
        Box::pin(async {
            Ok(Box::new(Guard(self.0.clone().lock_owned().await)) as Box<dyn LockedGrants>)
        })
    }

    fn how_to_consent(&self) -> BoxFuture<'_, Result<String>> {
        let fix = "Run the scenario again.".to_owned();
        Box::pin(async { Ok(fix) })
    }

    fn how_to_unpin(&self) -> String {
        "run the scenario again".to_owned()
    }
}

impl LockedGrants for Guard {
    fn read(&mut self) -> BoxFuture<'_, Result<StoredGrants>> {
        Box::pin(async { StoredGrants::from_text(self.0.clone()) })
    }

    fn write<'a>(&'a mut self, stored: &'a StoredGrants) -> BoxFuture<'a, Result<()>> {
        *self.0 = Some(stored.to_text());
        Box::pin(async { Ok(()) })
    }
}
