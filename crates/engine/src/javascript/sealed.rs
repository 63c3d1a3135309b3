//! Sealed secrets. The code sees a placeholder; the value is inserted only into requests to its
//! allowed hosts.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use toolvouch_core::egress::Destination;
use toolvouch_core::redact::Redactor;
use toolvouch_core::{json, words};
use toolvouch_sandbox::{FetchRequest, FetchResponse};
use url::{Position, Url};

/// One entry of a tool's `config`.
#[derive(Clone)]
pub struct Secret {
    pub name: String,
    pub value: SecretString,
    /// `value` is JSON, and the code gets it parsed.
    pub is_json: bool,
    /// If given, the secret is sealed.
    pub hosts: Option<Vec<Destination>>,
}

struct Seal<'a> {
    placeholder: String,
    value: &'a SecretString,
    hosts: &'a [Destination],
    /// Knows this one value, in every spelling.
    finder: Redactor,
}

/// One execution's placeholders.
pub struct Seals<'a>(Vec<Seal<'a>>);

impl<'a> Seals<'a> {
    /// Also gives the `config` that the code sees.
    pub fn new(secrets: &'a [Secret]) -> (Self, BTreeMap<String, Value>) {
        let mut seals = Vec::new();
        let config = secrets.iter().map(|Secret { name, value, is_json, hosts }| {
            let Some(hosts) = hosts else {
                let text = value.expose_secret();
                let parsed = is_json.then(|| json::parse(text.as_bytes()).ok()).flatten();
                return (name.clone(), parsed.unwrap_or_else(|| text.into()));
            };
            // Letters and digits only, so that no URL, JSON or form encoding changes it.
            let placeholder = format!("sealed{}", uuid::Uuid::new_v4().simple());
            let finder = Redactor::for_data();
            finder.add_secret(value.expose_secret());
            seals.push(Seal { placeholder: placeholder.clone(), value, hosts, finder });
            (name.clone(), placeholder.into())
        });
        let config = config.collect();
        (Self(seals), config)
    }

    /// The request and URL for the wire. The host was judged with the placeholders in, and is left
    /// alone.
    pub fn open(&self, request: &FetchRequest, url: &Url) -> (FetchRequest, Url) {
        let mut request = request.clone();
        let mut url = url.clone();
        let is_for_here = |seal: &&Seal<'_>| seal.hosts.iter().any(|host| host.is_named_by(&url));
        for Seal { placeholder, value, .. } in self.0.iter().filter(is_for_here).collect::<Vec<_>>()
        {
            let value = value.expose_secret();
            let in_url = words::percent_encode(value);
            let opened = format!(
                "{}{}",
                &url[..Position::BeforePath],
                url[Position::BeforePath..].replace(placeholder, &in_url)
            );
            url = opened.parse().unwrap_or(url);

            let media_type =
                request.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
            let in_body = match media_type.map(|(_, value)| value.to_lowercase()) {
                Some(media) if media.contains("json") => json::escape(value),
                Some(media) if media.contains("x-www-form-urlencoded") => in_url,
                _ => value.to_owned(),
            };
            request.body = replace(&request.body, placeholder, &in_body);
            request
                .headers
                .iter_mut()
                .for_each(|(_, header)| *header = open_header(header, placeholder, value));
        }
        (request, url)
    }

    /// Puts the placeholders back wherever a response repeats a value, as error pages and redirects
    /// do.
    pub fn close(&self, response: &mut FetchResponse) {
        for Seal { placeholder, finder, .. } in &self.0 {
            response.body = finder.replace_secrets(&response.body, placeholder);
            for text in response.headers.iter_mut().flat_map(|(name, value)| [name, value]) {
                *text =
                    String::from_utf8_lossy(&finder.replace_secrets(text.as_bytes(), placeholder))
                        .into_owned();
            }
        }
    }
}

/// Basic credentials are encoded by the code, placeholder and all.
fn open_header(header: &str, placeholder: &str, value: &str) -> String {
    match header.strip_prefix("Basic ").and_then(|encoded| STANDARD.decode(encoded).ok()) {
        Some(pair) => format!("Basic {}", STANDARD.encode(replace(&pair, placeholder, value)))
            .replace(placeholder, value),
        None => header.replace(placeholder, value),
    }
}

fn replace(bytes: &[u8], placeholder: &str, value: &str) -> Vec<u8> {
    let mut replaced = Vec::new();
    let mut copied = 0;
    for at in memchr::memmem::find_iter(bytes, placeholder) {
        replaced.extend([&bytes[copied..at], value.as_bytes()].concat());
        copied = at + placeholder.len();
    }
    [&replaced, &bytes[copied..]].concat()
}

/// The value that stands in for a secret in a mocked call. It does not spell the name, since an
/// error that quotes the value has not named the secret.
pub(crate) fn placeholder_secret(name: &str) -> String {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    format!("4f9c{:016x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(name))
}
