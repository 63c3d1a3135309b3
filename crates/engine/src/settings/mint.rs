//! Fills a connector's `mint` in.

use std::collections::BTreeSet;

use toolvouch_core::json;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::{Mint, Source};
use toolvouch_net::header::CONTENT_TYPE;
use toolvouch_net::{HeaderMap, HeaderName, HeaderValue};
use url::Url;

use super::account::parse_url;
use super::filler::Filler;
use super::secrets;
use crate::job::Job;
use crate::setup_error::SetupError;

pub struct MintRequest {
    pub url: Url,
    pub headers: HeaderMap,
    pub body: String,
    pub jwks_url: Option<Url>,
    /// The connector's own `url`, which the token should be for.
    pub service: Option<Url>,
}

pub fn resolve(job: &Job, mint: &Mint, redactor: &Redactor) -> Result<MintRequest, SetupError> {
    let filler = &mut Filler { variables: &*job.variables, redactor, unset: BTreeSet::new() };
    let url = filler.fill(&mint.url);
    let named = filler.fill_named(&mint.headers);
    let jwks_url = mint.jwks_url.as_ref().map(|url| filler.fill(url));
    let service = match &job.connector.source {
        Some(Source::Url(source)) => Some(filler.fill(&source.url)),
        _ => None,
    };
    let mut body = mint.body.clone();
    for (pointer, text) in &mint.body_texts {
        let text = filler.fill(text);
        secrets::note_setting(redactor, pointer.rsplit('/').next().unwrap_or_default(), &text);
        body.pointer_mut(pointer).into_iter().for_each(|field| *field = text.as_str().into());
    }
    filler.require_all_set()?;
    let url = parse_url("mint.url", &url)?;
    let jwks_url = jwks_url.map(|url| parse_url("mint.jwks_url", &url)).transpose()?;
    let service = service.map(|url| parse_url("url", &url)).transpose()?;
    filler.require_sendable(mint.templates(), Some(&url))?;
    filler.require_sendable(mint.jwks_url.iter(), jwks_url.as_ref())?;

    let mut headers = HeaderMap::new();
    for (name, value) in named {
        let header = HeaderName::try_from(&name).ok().zip(HeaderValue::from_str(value.trim()).ok());
        let (name, value) = header.ok_or_else(|| {
            let fix = "Remove any line break or control character from it.";
            SetupError::new(format!("The header `{name}` of `mint` cannot be sent"), fix)
        })?;
        headers.insert(name, value);
    }
    let media = headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static("application/json"));
    let body = match media.as_bytes().starts_with(b"application/x-www-form-urlencoded") {
        true => {
            let fields = body
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, value)| (name, json::to_text(value)));
            url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
        }
        false => body.to_string(),
    };
    Ok(MintRequest { url, headers, body, jwks_url, service })
}
