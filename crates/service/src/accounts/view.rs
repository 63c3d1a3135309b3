//! A test account as it is shown.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use toolvouch_core::suite::{self, ConnectorConfig, Source};

use crate::secrets::secret::secret_name;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AccountName {
    pub name: String,
}

/// For an account of the suite file, whose literals stay in that file.
pub(crate) fn without_credentials(name: &str, definition: &Value) -> Value {
    let mut holder = json!({ "auth": definition });
    suite::take_out_credentials(&mut holder, &mut |setting, _| secret_name(name, setting));
    holder["auth"].take()
}

/// The `moved_from` of the secrets that store an account's literal credentials.
pub(crate) fn as_owner(name: &str) -> String {
    format!("the test account {name}")
}

/// The same for the account inside a connector. An editor can change where that signs in, so its
/// owner names those places: once one changes, the secrets are no longer its own.
pub(crate) fn as_inline_owner(connector: &ConnectorConfig) -> Option<String> {
    let account = connector.auth.as_ref()?.account.as_ref()?;
    let server = match &connector.source {
        Some(Source::Url(source)) => Some(&source.url),
        _ => None,
    };
    let places = server
        .into_iter()
        .chain(["issuer", "token_url"].into_iter().filter_map(|key| account.get(key)));
    let origins: Vec<_> = places.map(|url| origin_of(&url.written())).collect();
    Some(format!("the test account of {} at {}", connector.name, origins.join(" and ")))
}

/// As it is written, since it may hold variables. A user and a password are left out.
fn origin_of(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or_default();
    format!("{scheme}://{}", authority.rsplit('@').next().unwrap_or_default())
}
