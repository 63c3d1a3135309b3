//! Reads a suite's connectors.

use std::path::Path;

use super::account::{self, check_account_name};
use super::connector::{ConnectorConfig, default_timeout};
use super::keys::{self, MAX_CONCURRENCY, MAX_RETRIES, TRANSPORTS};
use super::reader::{Reader, one_or_many, parse_duration};
use super::source::{CommandSource, Source, Transport, UrlSource};
use super::template::Template;
use super::{chat, code, extra_checks, fixture_reader, identity, npm};
use crate::analysis::all_rules;
use crate::document::{Entry, Node};
use crate::model::finding::Rule;
use crate::model::revision::Revision;
use crate::words;

/// Each source's key, and the keys that mean something only beside it.
const SOURCES: [(&str, &[&str]); 5] = [
    ("url", &["headers", "transport", "ca_file", "protocol", "connect_timeout"]),
    ("command", &["env", "env_file", "cwd", "protocol", "connect_timeout"]),
    ("code", CODE_KEYS),
    ("code_file", CODE_KEYS),
    ("npm", &["env", "exports", "allow_net", "esm_host", "read_only"]),
];
const CODE_KEYS: &[&str] =
    &["runtime", "description", "parameters", "secrets", "allow_net", "read_only"];

pub fn read_all(reader: &mut Reader<'_>, root: &Node, folder: &Path) -> Vec<ConnectorConfig> {
    match root.entry("mcpServers").or(root.entry("servers")) {
        Some(entry) => {
            reader.conceal(&entry.value);
            reader.problem(
                &entry.key_span,
                "This is a client's config, not a suite",
                "Pass it with `--from`.",
            );
        }
        None => reader.section(root, &keys::SUITE),
    }
    let mut connectors: Vec<_> = reader
        .map(root.entry("connectors"))
        .iter()
        .map(|entry| read(reader, entry, folder))
        .collect();
    assign_all(reader, root, &mut connectors);
    connectors
}

pub fn read(reader: &mut Reader<'_>, entry: &Entry, folder: &Path) -> ConnectorConfig {
    let node = &entry.value;
    if entry.key.trim().is_empty() {
        reader.problem(&entry.key_span, "This connector has no name", "Give it one.");
    }
    let problems_before = reader.problem_count();
    reader.section(node, &keys::CONNECTOR);
    // A misspelt `url` has been reported as that, and needs no second message for being absent.
    let keys_are_known = reader.problem_count() == problems_before;
    check_source_keys(reader, entry, keys_are_known);

    let is_code = node.get("code").or(node.get("code_file")).is_some();
    let runs_javascript = is_code || node.get("npm").is_some();
    let protocol = node
        .entry("protocol")
        .and_then(|entry| reader.one_of(entry, &entry.value, &Revision::NAMES));
    let source = read_url(reader, node)
        .or(read_command(reader, node))
        .or(code::read_source(reader, node).map(Source::Code))
        .or(npm::read_source(reader, node).map(Source::Npm));
    // Only a server acts on it, but a slip in it should show before it gets there.
    if let Some(settings) = node.get("monitor") {
        super::monitor::read(reader, settings);
    }
    let timeout = reader
        .value(node.entry("timeout"), parse_duration)
        .unwrap_or(default_timeout(source.as_ref()));
    ConnectorConfig {
        filtered_out: 0,
        name: entry.key.clone(),
        location: Some(reader.place(&entry.key_span)),
        folder: folder.to_owned(),
        source,
        protocol: protocol.map(|position| Revision::ALL[position]),
        timeout,
        connect_timeout: reader.value(node.entry("connect_timeout"), parse_duration),
        concurrency: reader.number(node.entry("concurrency"), 1..=MAX_CONCURRENCY).unwrap_or(1),
        retries: reader.number(node.entry("retries"), 0..=MAX_RETRIES).unwrap_or(0),
        allow_findings: node
            .entry("allow_findings")
            .map(|entry| read_rules(reader, entry))
            .unwrap_or_default(),
        is_published: read_publish(reader, entry),
        is_read_only: reader.boolean(node.entry("read_only")).unwrap_or(false),
        fixtures: node
            .get("fixtures")
            .map(|node| fixture_reader::read_all(reader, node, runs_javascript))
            .unwrap_or_default(),
        auth: account::read_auth(reader, entry),
        mint: identity::read_mint(reader, node),
        chat: node.entry("chat").and_then(|entry| chat::read(reader, entry)),
        further: node
            .get("fixtures")
            .map(|node| extra_checks::read_all(reader, node))
            .unwrap_or_default(),
    }
}

fn check_source_keys(reader: &mut Reader<'_>, connector: &Entry, keys_are_known: bool) {
    let node = &connector.value;
    let given: Vec<_> = SOURCES.iter().filter_map(|(key, _)| node.entry(key)).collect();
    let declares =
        |key: &&str| node.get("fixtures").is_some_and(|fixtures| fixtures.entry(key).is_some());
    match given.as_slice() {
        [] if extra_checks::KEYS.iter().any(declares) && !declares(&"calls") => {
            let needs_source =
                |entry: &&Entry| SOURCES.iter().any(|(_, keys)| keys.contains(&entry.key.as_str()));
            for stray in node.entries().unwrap_or_default().iter().filter(needs_source) {
                reader.conceal(&stray.value);
                let message =
                    format!("`{}` has no effect for a connector with no tools", stray.key);
                reader.problem(&stray.key_span, message, "Remove it, or say where the tools are.");
            }
        }
        [] if keys_are_known && node.entries().is_some_and(|entries| !entries.is_empty()) => {
            let message =
                format!("The connector `{}` does not say where its tools are", connector.key);
            reader.problem(
                &connector.key_span,
                message,
                "Give it a `url`, a `command`, a `code_file` or an `npm` package.",
            );
        }
        [] => {}
        [only] => {
            for stray in node.entries().unwrap_or_default() {
                let owners = SOURCES.iter().filter(|(_, keys)| keys.contains(&stray.key.as_str()));
                let owners: Vec<_> = owners.map(|(owner, _)| *owner).collect();
                if !owners.is_empty() && !owners.contains(&only.key.as_str()) {
                    reader.conceal(&stray.value);
                    let message = format!(
                        "`{}` has no effect for a connector with a `{}`",
                        stray.key, only.key
                    );
                    reader.problem(
                        &stray.key_span,
                        message,
                        format!("Remove it. It is only used with `{}`.", owners.join("` or `")),
                    );
                }
            }
        }
        [first, second, ..] => {
            let message =
                format!("A connector can have `{}` or `{}`, not both", first.key, second.key);
            reader.problem(&second.key_span, message, "Remove one, or make two connectors.");
        }
    }
}

fn read_url(reader: &mut Reader<'_>, node: &Node) -> Option<Source> {
    let url = reader.value(Some(node.entry("url")?), |text| {
        let url = Template::parse(text.trim())?;
        url.as_literal().map(super::http::parse_url).transpose()?;
        Ok::<_, String>(url)
    });
    for header in node.get("headers").and_then(Node::entries).unwrap_or_default() {
        if !super::http::is_header_name(&header.key) {
            reader.problem(&header.key_span, "Invalid header name", "Use letters, digits and `-`.");
        }
    }
    let transport =
        node.entry("transport").and_then(|entry| reader.one_of(entry, &entry.value, TRANSPORTS));
    Some(Source::Url(UrlSource {
        url: url.unwrap_or_default(),
        headers: reader.settings(node.entry("headers"), Template::parse),
        transport: [Transport::Auto, Transport::Http, Transport::Sse][transport.unwrap_or(0)],
        ca_file: reader.value(node.entry("ca_file"), Template::parse),
    }))
}

fn read_command(reader: &mut Reader<'_>, node: &Node) -> Option<Source> {
    let command = node.entry("command")?;
    let problems_before = reader.problem_count();
    let words: Vec<_> = match command.value.items() {
        Some(items) => {
            items.iter().filter_map(|item| reader.parsed(command, item, Template::parse)).collect()
        }
        None => reader.value(Some(command), Template::parse_words).unwrap_or_default(),
    };
    if words.is_empty() && reader.problem_count() == problems_before {
        reader.problem(
            &command.key_span,
            "`command` is empty",
            "Name the program that starts the server.",
        );
    }
    Some(Source::Command(CommandSource {
        words,
        env: reader.settings(node.entry("env"), Template::parse),
        cwd: reader.value(node.entry("cwd"), Template::parse),
        env_file: reader.value(node.entry("env_file"), Template::parse),
    }))
}

/// The gateway names a tool `CONNECTOR__TOOL`, which clients must accept and we must take apart
/// again.
fn read_publish(reader: &mut Reader<'_>, connector: &Entry) -> bool {
    let name = &connector.key;
    let entry = connector.value.entry("publish");
    let is_published = reader.boolean(entry).unwrap_or(false);
    let is_fit =
        name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-.".contains(letter))
            && !name.contains("__")
            && !name.ends_with('_');
    if let Some(entry) = entry.filter(|_| is_published && !is_fit) {
        let fix = "Use letters, digits, `-`, `.` and `_` in the name. `_` cannot be doubled or come last.";
        reader.problem(
            &entry.key_span,
            format!("`{name}` cannot be part of a tool's name, so it cannot be published"),
            fix,
        );
    }
    is_published
}

fn read_rules(reader: &mut Reader<'_>, entry: &Entry) -> Vec<Rule> {
    let by_id = |id: &str| {
        all_rules::find(id).ok_or_else(|| words::suggest(id, all_rules::IDS.iter().copied()))
    };
    one_or_many(&entry.value).iter().filter_map(|item| reader.parsed(entry, item, by_id)).collect()
}

/// Reads a suite's `accounts`, and gives each of its connectors the one that it names.
pub fn assign_all(reader: &mut Reader<'_>, root: &Node, connectors: &mut [ConnectorConfig]) {
    let declared = reader.map(root.entry("accounts"));
    let mut accounts = Vec::new();
    for entry in declared {
        if let Err(fix) = check_account_name(&entry.key) {
            reader.problem(&entry.key_span, "Invalid test account name", fix);
        }
        accounts.push(account::read(reader, entry));
    }
    let written = root.get("connectors").and_then(Node::entries).unwrap_or_default();
    for (connector, written) in connectors.iter_mut().zip(written) {
        let Some((auth, entry)) = connector.auth.as_mut().zip(written.value.entry("auth")) else {
            continue;
        };
        let position = declared.iter().position(|account| account.key == auth.name);
        let name = &auth.name;
        match (position, entry.value.entries().is_some()) {
            (Some(position), false) => auth.account = accounts[position].clone(),
            (None, true) => {}
            (Some(_), true) => reader.problem(
                &entry.key_span,
                format!(
                    "This account uses its connector's name, and `accounts` already has `{name}`"
                ),
                "Rename one of them.",
            ),
            (None, false) => {
                let fix = match declared {
                    [] => "Declare it under `accounts`. A token belongs in `{ type: bearer, token: ... }`.".to_owned(),
                    _ => words::suggest(name, declared.iter().map(|account| account.key.as_str())),
                };
                // It may be a token, written where a name belongs.
                reader.conceal(&entry.value);
                reader.problem(
                    &entry.value.span,
                    "`auth` names an account that the suite does not have",
                    fix,
                );
            }
        }
    }
}
