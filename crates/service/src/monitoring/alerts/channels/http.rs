//! What the channels that post JSON to a URL share.

use toolvouch_core::suite;
use toolvouch_net::{Guard, HeaderMap, HeaderName, Method};

use super::channel_type::{Receipt, invalid};

/// Also validates the URL.
pub(super) fn host_of(url: &str) -> crate::Result<String> {
    let url = suite::parse_url(url).map_err(|fix| invalid("`url` is not a valid URL", fix))?;
    Ok(url.host_str().unwrap_or_default().to_owned())
}

pub(super) async fn post(
    guard: &Guard,
    url: &str,
    body: String,
    headers: Vec<(&'static str, String)>,
) -> Result<Receipt, String> {
    let headers = headers.into_iter().chain([("content-type", "application/json".to_owned())]);
    let headers: HeaderMap = headers
        .filter_map(|(name, value)| Some((HeaderName::from_static(name), value.try_into().ok()?)))
        .collect();
    let response = guard
        .send(Method::POST, &suite::parse_url(url)?, headers, Some(body.into_bytes()))
        .await
        .map_err(|error| error.to_string())?;
    response
        .status()
        .is_success()
        .then(Receipt::default)
        .ok_or_else(|| format!("The destination answered HTTP {}", response.status()))
}
