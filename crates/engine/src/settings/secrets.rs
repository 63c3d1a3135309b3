//! Finds the secrets in use among a connector's settings.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;
use toolvouch_core::credentials::{self, is_secret_setting};
use toolvouch_core::json;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::Template;
use url::form_urlencoded;

/// A value in `env` or `headers`, where a key can have any name.
pub fn note_value(redactor: &Redactor, name: &str, value: &str) {
    note_setting(redactor, name, value);
    if !(credentials::is_id_name(name) && credentials::is_uuid(value)) {
        credentials::secrets_in(value).iter().for_each(|secret| redactor.add_secret(secret));
    }
}

/// A header, variable or option. Servers echo a token without its scheme, and one cookie of
/// several.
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
        let pair = STANDARD
            .decode(token)
            .ok()
            .and_then(|pair| String::from_utf8(pair).ok())
            .unwrap_or_default();
        pair.split(':').skip(1).for_each(|password| redactor.add_secret(password));
    }
}

/// Any setting may be a URL with a password or a key in it, such as a database's.
pub fn note_url(redactor: &Redactor, text: &str) {
    let secrets = credentials::urls_in(text).flat_map(|url| credentials::url_credentials(&url));
    secrets.for_each(|secret| redactor.add_secret(&secret));
}

/// A URL is often kept in a variable because a part of it is a key. What the suite spells out is
/// none.
pub fn note_url_from_variables(redactor: &Redactor, template: &Template, filled: &str) {
    if template.variables().next().is_none() {
        return;
    }
    let written = template.written();
    let parts = credentials::urls_in(filled).flat_map(|url| credentials::long_parts(&url));
    parts.filter(|part| !written.contains(part)).for_each(|part| redactor.add_secret(&part));
}

/// The credential-named fields of a request's body, which is JSON or a form.
pub fn note_body(redactor: &Redactor, body: &str) {
    fn note(redactor: &Redactor, name: &str, value: &Value) {
        match value {
            Value::Object(fields) => {
                fields.iter().for_each(|(name, field)| note(redactor, name, field))
            }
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
