//! Reads test accounts, and the `auth` by which a connector uses one.

use super::account_keys::{ACCOUNT, GRANTS, RESERVED_PARAMS, SECRET_KEYS, TYPES};
use super::reader::{Reader, one_or_many};
use super::template::Template;
use crate::credentials::is_secret_setting;
use crate::document::{Entry, Node};
use crate::words;

const MAX_NAME_LENGTH: usize = 128;
const URL_KEYS: &[&str] =
    &["client_metadata_url", "redirect_uri", "issuer", "token_url", "origins"];

#[derive(Clone)]
pub struct Auth {
    pub name: String,
    /// None if the account is only named. The owner of the accounts resolves it later.
    pub account: Option<Account>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GrantType {
    Bearer,
    ClientCredentials,
    Consent,
    Browser,
    PasswordGrant,
}

#[derive(Clone)]
pub struct Account {
    pub by: GrantType,
    /// Each key with its value. A list's key comes once for each item.
    pub settings: Vec<(String, Template)>,
    pub extra_params: Vec<(String, Template)>,
}

impl Account {
    pub fn get(&self, key: &str) -> Option<&Template> {
        self.settings.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn templates(&self) -> impl Iterator<Item = &Template> {
        self.settings.iter().chain(&self.extra_params).map(|(_, value)| value)
    }
}

/// The error is the fix.
pub fn check_account_name(name: &str) -> Result<(), String> {
    let is_fit = name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.len() <= MAX_NAME_LENGTH
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-.".contains(letter));
    if is_fit {
        return Ok(());
    }
    Err(format!(
        "Use up to {MAX_NAME_LENGTH} letters, digits, `-`, `_` and `.`, with a letter or a digit first."
    ))
}

pub fn read_auth(reader: &mut Reader<'_>, connector: &Entry) -> Option<Auth> {
    let node = &connector.value;
    let entry = connector.value.entry("auth")?;
    let mut headers = node.get("headers").and_then(Node::entries).unwrap_or_default().iter();
    if let Some(header) = headers.find(|header| header.key.eq_ignore_ascii_case("authorization")) {
        reader.problem(
            &header.key_span,
            "`auth` would replace this header",
            "Remove one of the two.",
        );
    }
    if ["command", "code", "code_file", "npm"].iter().any(|key| node.entry(key).is_some()) {
        let fix = "Remove it. A program or a tool takes its credentials from `env` or `secrets`.";
        reader.problem(
            &entry.key_span,
            "`auth` has no effect for tools that run on this machine",
            fix,
        );
    }
    if entry.value.entries().is_some() {
        return Some(Auth { name: connector.key.clone(), account: read(reader, entry) });
    }
    let problems_before = reader.problem_count();
    let name = reader.value(Some(entry), |name| check_account_name(name).map(|()| name.to_owned()));
    if reader.problem_count() > problems_before {
        reader.conceal(&entry.value);
    }
    Some(Auth { name: name?, account: None })
}

pub fn read(reader: &mut Reader<'_>, entry: &Entry) -> Option<Account> {
    let node = &entry.value;
    SECRET_KEYS.iter().filter_map(|key| node.get(key)).for_each(|secret| reader.conceal(secret));
    reader.section(node, &ACCOUNT);
    let is_setting = |entry: &&Entry| {
        ACCOUNT.keys.iter().any(|key| key.name == entry.key)
            && !["type", "grant", "extra_params"].contains(&entry.key.as_str())
    };
    let mut settings = Vec::new();
    for setting in node.entries().unwrap_or_default().iter().filter(is_setting) {
        let is_list = ["scopes", "origins"].contains(&setting.key.as_str());
        for item in
            if is_list { one_or_many(&setting.value) } else { std::slice::from_ref(&setting.value) }
        {
            let parse = if URL_KEYS.contains(&setting.key.as_str()) {
                url_template
            } else {
                filled_template
            };
            settings.extend(
                reader.parsed(setting, item, parse).map(|value| (setting.key.clone(), value)),
            );
        }
    }
    let extra_params = read_extra_params(reader, node);
    let Some(kind) = node.entry("type") else {
        let fix = format!("Add one of {}.", words::names(TYPES.iter().copied()));
        reader.problem(&entry.key_span, "This test account has no `type`", fix);
        return None;
    };
    let grant = node.entry("grant").and_then(|grant| reader.one_of(grant, &grant.value, GRANTS));
    let kind = TYPES[reader.one_of(kind, &kind.value, TYPES)?];
    let by = match kind {
        "bearer" => GrantType::Bearer,
        "client_credentials" => GrantType::ClientCredentials,
        "oauth" => GrantType::Consent,
        _ if grant.is_some_and(|grant| GRANTS[grant] == "password") => GrantType::PasswordGrant,
        _ => GrantType::Browser,
    };
    check_keys(reader, entry, kind, by);
    Some(Account { by, settings, extra_params })
}

fn read_extra_params(reader: &mut Reader<'_>, account: &Node) -> Vec<(String, Template)> {
    for param in account.get("extra_params").and_then(Node::entries).unwrap_or_default() {
        let fix = if RESERVED_PARAMS.contains(&param.key.as_str()) {
            "Remove it. toolvouch sets this parameter, from the account's other keys."
        } else if is_secret_setting(&param.key) {
            "Remove it. These parameters can end up in a link, which must not contain a credential."
        } else {
            continue;
        };
        reader.problem(&param.key_span, format!("`extra_params` cannot have `{}`", param.key), fix);
    }
    reader.settings(account.entry("extra_params"), Template::parse)
}

fn check_keys(reader: &mut Reader<'_>, entry: &Entry, kind: &str, by: GrantType) {
    use GrantType::{Bearer, Browser, ClientCredentials, Consent, PasswordGrant};
    let node = &entry.value;
    for stray in node.entries().unwrap_or_default() {
        let is_used = match stray.key.as_str() {
            "token" => by == Bearer,
            "username" | "password" | "grant" => matches!(by, Browser | PasswordGrant),
            "client_metadata_url" | "redirect_uri" => matches!(by, Browser | Consent),
            "scopes" | "client_id" | "client_secret" | "private_key" | "key_id" | "token_url"
            | "extra_params" => by != Bearer,
            _ => true,
        };
        if !is_used {
            let message =
                format!("`{}` has no effect for this account of type `{kind}`", stray.key);
            reader.problem(&stray.key_span, message, "Remove it, or change `type`.");
        }
    }
    let has = |key| node.entry(key).is_some();
    let has_proof = has("client_secret") || has("private_key");
    let lacks = [
        ("`token`", by == Bearer && !has("token")),
        (
            "`client_id`",
            (has_proof || matches!(by, ClientCredentials | PasswordGrant)) && !has("client_id"),
        ),
        ("`client_secret` or `private_key`", by == ClientCredentials && !has_proof),
        ("`username`", has("password") && !has("username")),
    ];
    for (key, _) in lacks.into_iter().filter(|(_, is_lacking)| *is_lacking) {
        reader.problem(
            &entry.key_span,
            format!("This account of type `{kind}` has no {key}"),
            "Add it.",
        );
    }
    if let Some(key) = node.entry("private_key").filter(|_| has("client_secret")) {
        reader.problem(
            &key.key_span,
            "A client can have `client_secret` or `private_key`, not both",
            "Remove one.",
        );
    }
}

fn filled_template(text: &str) -> Result<Template, String> {
    if text.trim().is_empty() {
        Err("Give it a value that is not empty.".to_owned())
    } else {
        Template::parse(text)
    }
}

pub fn url_template(text: &str) -> Result<Template, String> {
    let url = Template::parse(text.trim())?;
    url.as_literal().map(super::http::parse_url).transpose()?;
    Ok(url)
}
