//! Finds the secrets in use among a connector's settings.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use toolvouch_core::credentials::is_secret_setting;
use toolvouch_core::json;
use toolvouch_core::redact::Redactor;
use url::{Url, form_urlencoded};

/// A header, variable or option. Servers echo a token without its scheme, and one cookie of several.
pub fn note_setting(redactor: &Redactor, name: &str, value: &str) {
    if !is_secret_setting(name) {
        return;
    }
    redactor.add_secret(value);
    let name = name.to_lowercase();
    if name.ends_with("cookie") {
        value
            .split(';')
            .filter_map(|cookie| cookie.split_once('='))
            .for_each(|(_, value)| redactor.add_secret(value));
    } else if let Some((scheme, token)) = value.trim().split_once(' ')
        && (name.ends_with("authorization") || scheme.eq_ignore_ascii_case("bearer"))
    {
        redactor.add_secret(token);
        let pair =
            STANDARD.decode(token).ok().and_then(|pair| String::from_utf8(pair).ok()).unwrap_or_default();
        pair.split(':').skip(1).for_each(|password| redactor.add_secret(password));
    }
}

/// Any setting may be a URL with a password or a key in it, such as a database's.
pub fn note_url(redactor: &Redactor, text: &str) {
    let Some(url) = text.contains("://").then(|| Url::parse(text.trim()).ok()).flatten() else { return };
    let is_http = url.scheme().starts_with("http");
    // Over HTTP, a user name with no password is a token.
    if let Some(secret) = url.password().or(is_http.then_some(url.username())) {
        redactor.add_secret(&percent_decode_str(secret).decode_utf8_lossy());
    }
    url.query_pairs().for_each(|(name, value)| note_setting(redactor, &name, &value));
}

/// The credential-named fields of a request's body, which is JSON or a form.
pub fn note_body(redactor: &Redactor, body: &str) {
    fn note(redactor: &Redactor, name: &str, value: &Value) {
        match value {
            Value::Object(fields) => fields.iter().for_each(|(name, field)| note(redactor, name, field)),
            Value::Array(items) => items.iter().for_each(|item| note(redactor, name, item)),
            other => note_setting(redactor, name, &json::to_text(other)),
        }
    }
    match json::parse(body.as_bytes()) {
        Ok(value) => note(redactor, "", &value),
        Err(_) => form_urlencoded::parse(body.as_bytes())
            .for_each(|(name, value)| note_setting(redactor, &name, &value)),
    }
}

/// `--token VALUE`, `--api-key=VALUE`, `TOKEN=VALUE`, and a header given as one word.
pub fn note_options(redactor: &Redactor, words: &[String]) {
    for (at, word) in words.iter().enumerate() {
        match (word.split_once(['=', ':']), words.get(at + 1)) {
            (Some((name, value)), _) => note_setting(redactor, name, value),
            (None, Some(next)) if word.starts_with("--") && !next.starts_with("--") => {
                note_setting(redactor, word, next)
            }
            _ => {}
        }
    }
}
