//! A download from a registry or a module host. These are the user's choice, so it is not guarded.

use toolvouch_core::limits::size;
use toolvouch_net::{
    HeaderMap, HeaderValue, HttpClient, MAX_REDIRECTS, Method, NetError, StatusCode,
};
use url::Url;

use super::npmrc::Npmrc;
use crate::Fault;

/// The body, or `None` if there is nothing at `url`.
pub async fn get(npmrc: &Npmrc, mut url: Url, limit: usize) -> Result<Option<Vec<u8>>, Fault> {
    for _ in 0..=MAX_REDIRECTS {
        let host = url.host_str().unwrap_or_default().to_owned();
        let failed = |error: NetError| Fault::Registry(format!("{host}: {error}"));
        let roots = Some(&npmrc.certificates[..]).filter(|roots| !roots.is_empty());
        let client = HttpClient::new(&url, roots)
            .map_err(|error| Fault::Settings(format!("the CA file: {error}")))?;
        let credentials =
            npmrc.authorization(&url).and_then(|text| HeaderValue::from_str(&text).ok());
        let headers = HeaderMap::from_iter(
            credentials.map(|value| (toolvouch_net::header::AUTHORIZATION, value)),
        );
        let response = client.send(Method::GET, &url, headers, None).await.map_err(failed)?;
        match (response.status(), toolvouch_net::redirect_target(&response)) {
            (StatusCode::NOT_FOUND, _) => return Ok(None),
            (_, Some(next)) => url = next,
            (status, _) if status.is_success() => {
                let body = toolvouch_net::read_body(response, limit).await.map_err(failed)?;
                return body.map(Some).ok_or_else(|| {
                    Fault::Registry(format!("{host} sent more than {}", size(limit)))
                });
            }
            (status, _) => return Err(Fault::Registry(format!("{host} answered {status}"))),
        }
    }
    Err(Fault::Registry("there were too many redirects".to_owned()))
}
