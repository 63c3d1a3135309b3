//! Finds where a connector sends each secret, and its test account.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use toolvouch_core::json;
use toolvouch_core::suite::{self, Account, ChatKind, ConnectorConfig, Source, Template};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum UseKind {
    Secret,
    TestAccount,
}

#[derive(Clone)]
pub struct Use {
    /// A hash of the connector's name, the credential, and every setting that bears on where it
    /// ends up. These are stored, so what goes into them cannot change without a migration.
    pub id: String,
    pub kind: UseKind,
    pub name: String,
    /// In words, with variables by their names.
    pub destination: String,
    /// The account is declared in the connector itself, or the secret is a setting of such an
    /// account.
    pub is_of_inline_account: bool,
}

/// One receiver of credentials.
struct Place {
    description: String,
    settings: Value,
    is_of_inline_account: bool,
}

impl Place {
    /// A header or a `config` value can redirect a request as well as a URL can, so whole sections
    /// count.
    fn new(description: String, definition: &Value, keys: &[&str]) -> Self {
        let mut settings: Value =
            keys.iter().filter_map(|key| Some((*key, definition.get(key)?.clone()))).collect();
        settings.sort_all_objects();
        Self { description, settings, is_of_inline_account: false }
    }

    /// Whether a mock matches tells its author what is in a request, and so can spell a secret out.
    fn with_mocks(mut self, definition: &Value) -> Self {
        let calls = json::items(&definition["fixtures"]["calls"]).iter();
        self.settings["mocks"] = calls.filter_map(|call| call.get("mocks").cloned()).collect();
        self.settings.sort_all_objects();
        self
    }
}

struct Uses<'a> {
    connector: &'a str,
    found: Vec<Use>,
}

impl Uses<'_> {
    fn add(&mut self, kind: UseKind, name: &str, place: &Place, digest: &str) {
        let id = hex_digest(&json!([self.connector, kind, name, digest]));
        self.found.push(Use {
            id,
            kind,
            name: name.to_owned(),
            destination: place.description.clone(),
            is_of_inline_account: place.is_of_inline_account,
        });
    }

    fn add_secrets<'t>(
        &mut self,
        templates: impl IntoIterator<Item = &'t Template>,
        place: &Place,
    ) {
        let names: BTreeSet<_> =
            templates.into_iter().flat_map(Template::variables).map(|(name, _)| name).collect();
        if !names.is_empty() {
            let digest = hex_digest(&place.settings);
            names.into_iter().for_each(|name| self.add(UseKind::Secret, name, place, &digest));
        }
    }
}

fn hex_digest(value: &Value) -> String {
    Sha256::digest(value.to_string())[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// `connector` was read from `definition`.
pub fn find(connector: &ConnectorConfig, definition: &Value) -> Vec<Use> {
    let mut uses = Uses { connector: &connector.name, found: Vec::new() };
    if let Some(source) = &connector.source {
        add_of_source(&mut uses, source, definition);
    }
    if let Some(auth) = &connector.auth {
        let place = place_of_account(connector, auth.account.as_ref(), definition);
        uses.add(UseKind::TestAccount, &auth.name, &place, &hex_digest(&place.settings));
        uses.add_secrets(auth.account.iter().flat_map(Account::templates), &place);
    }
    if let Some(mint) = &connector.mint {
        let place =
            Place::new(urls([&mint.url].into_iter().chain(&mint.jwks_url)), definition, &["mint"]);
        uses.add_secrets(mint.templates().chain(&mint.jwks_url), &place);
    }
    if let Some(chat) = &connector.chat {
        let description = match &chat.kind {
            ChatKind::Matrix(url) | ChatKind::Slack(url) => urls([url]),
            ChatKind::Http(http) => urls([&http.send.url, &http.read.url]),
        };
        uses.add_secrets(chat.templates(), &Place::new(description, definition, &["chat"]));
    }
    let mut seen = BTreeSet::new();
    uses.found.retain(|found| seen.insert(found.id.clone()));
    uses.found
}

/// For a definition that was stored. A fixture that is no longer valid does not hide its uses.
pub fn find_in_stored(name: &str, definition: &Value) -> Vec<Use> {
    let read = |definition: &Value| suite::read_definition(name, definition, "".as_ref()).ok();
    let connector = read(definition).or_else(|| {
        let mut settings = definition.clone();
        settings.as_object_mut()?.shift_remove("fixtures");
        read(&settings)
    });
    connector.map(|connector| find(&connector, definition)).unwrap_or_default()
}

fn add_of_source(uses: &mut Uses<'_>, source: &Source, definition: &Value) {
    match source {
        Source::Url(server) => {
            uses.add_secrets(
                source.templates(),
                &Place::new(urls([&server.url]), definition, &["url", "headers"]),
            );
        }
        Source::Npm(npm) => {
            let description = format!("the npm package {}", npm.package);
            uses.add_secrets(
                source.templates(),
                &Place::new(description, definition, &["npm", "env", "exports"])
                    .with_mocks(definition),
            );
        }
        Source::Code(code) => {
            let unsealed = code
                .secrets
                .iter()
                .filter(|secret| secret.hosts.is_none())
                .map(|secret| &secret.value);
            uses.add_secrets(
                unsealed,
                &Place::new("the tool's code".to_owned(), definition, &["code", "secrets"])
                    .with_mocks(definition),
            );
            // The code never sees a sealed secret, so it is free to change.
            for secret in code.secrets.iter().filter(|secret| secret.hosts.is_some()) {
                let sealed = &definition["secrets"][&secret.name];
                let hosts = sealed["hosts"]
                    .as_array()
                    .map_or(std::slice::from_ref(&sealed["hosts"]), Vec::as_slice);
                let description = hosts
                    .iter()
                    .map(toolvouch_core::json::to_text)
                    .collect::<Vec<_>>()
                    .join(" and ");
                uses.add_secrets([&secret.value], &Place::new(description, sealed, &["hosts"]));
            }
        }
        // Only an operator can save one.
        Source::Command(_) => {}
    }
}

fn place_of_account(
    connector: &ConnectorConfig,
    inline: Option<&Account>,
    definition: &Value,
) -> Place {
    let server = match &connector.source {
        Some(Source::Url(source)) => Some(&source.url),
        _ => None,
    };
    let providers = ["issuer", "token_url"].into_iter().filter_map(|key| inline?.get(key));
    let description =
        Some(urls(server.into_iter().chain(providers))).filter(|urls| !urls.is_empty());
    let description = description.unwrap_or_else(|| "the account's provider".to_owned());
    Place {
        is_of_inline_account: inline.is_some(),
        ..Place::new(description, definition, &["url", "headers", "auth"])
    }
}

fn urls<'t>(templates: impl IntoIterator<Item = &'t Template>) -> String {
    let mut written: Vec<_> = templates.into_iter().map(Template::written).collect();
    written.dedup();
    written.join(" and ")
}
