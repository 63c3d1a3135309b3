//! What a server that answered 401 says about signing in.

use std::time::Duration;

use futures_util::future::join_all;
use toolvouch_core::json;
use toolvouch_core::limits::MIB;
use toolvouch_net::{HeaderMap, Method};
use url::Url;

use super::challenge::Challenge;
use super::discovery::resource_metadata_places;
use super::origin_of;
use crate::HttpTarget;

const WAIT_TIMEOUT: Duration = Duration::from_secs(5);

pub struct SignIn {
    /// The authorization server that the metadata names, if any was found.
    pub authorization_server: Option<String>,
    /// Each place where metadata was looked for.
    pub tried: Vec<Url>,
}

/// Looks for OAuth metadata on the server's own origin, with none of the connector's credentials.
/// It only improves a message, so unlike discovery it checks nothing and never fails.
pub async fn inspect_sign_in(target: &HttpTarget, challenge: Option<&str>) -> SignIn {
    let challenge = Challenge::parse(challenge.unwrap_or_default());
    let named = challenge.get("resource_metadata").map(str::to_owned);
    let provider = format!("{}/.well-known/oauth-authorization-server", origin_of(&target.url));
    let places = named.into_iter().chain(resource_metadata_places(&target.url)).chain([provider]);
    let mut tried: Vec<Url> = Vec::new();
    for place in places {
        tried.extend(
            Url::parse(&place)
                .ok()
                .filter(|url| url.origin() == target.url.origin() && !tried.contains(url)),
        );
    }
    let found = join_all(
        tried
            .iter()
            .map(|url| tokio::time::timeout(WAIT_TIMEOUT, authorization_server(target, url))),
    )
    .await;
    SignIn { authorization_server: found.into_iter().flatten().flatten().next(), tried }
}

async fn authorization_server(target: &HttpTarget, url: &Url) -> Option<String> {
    let response = target.client.send(Method::GET, url, HeaderMap::new(), None).await.ok()?;
    let body = toolvouch_net::read_body(response.error_for_status().ok()?, MIB).await.ok()??;
    let metadata = json::parse(&body).ok()?;
    metadata["authorization_servers"][0].as_str().or(metadata["issuer"].as_str()).map(str::to_owned)
}
