//! Connectors from the config of Claude Desktop, Claude Code, Cursor or VS Code. These files belong to
//! other programs, so keys that we do not know are no errors.

use std::path::Path;

use heck::ToShoutySnakeCase;
use serde_json::{Value, json};

use super::reader::Reader;
use super::{CommandSource, Connector, Read, Source, Template, Transport, UrlSource};
use crate::document::{Entry, Node, SourceFile};

/// `workspace` is the project folder that the client would run its servers in.
pub fn read_client_config(file: &SourceFile, workspace: &Path) -> Read<Vec<Connector>> {
    Reader::read(file, |reader, root| {
        // These files hold literal keys under any name.
        reader.conceal(root);
        let top_level = [
            root.entry("mcpServers"),
            root.entry("servers"),
            root.get("mcp").and_then(|mcp| mcp.entry("servers")),
        ];
        let mut groups: Vec<_> =
            top_level.into_iter().flatten().map(|servers| (servers, workspace)).collect();
        for project in root.get("projects").and_then(Node::entries).unwrap_or_default() {
            groups
                .extend(project.value.entry("mcpServers").map(|servers| (servers, Path::new(&project.key))));
        }
        if groups.is_empty() {
            let fix =
                "Pass a client's MCP config, which has `mcpServers` or `servers`. A suite needs no `--from`.";
            reader.problem(&(0..0), "This file lists no MCP servers", fix);
        }

        let mut connectors: Vec<Connector> = Vec::new();
        for (servers, folder) in groups {
            for server in reader.map(Some(servers)).iter().filter(|server| is_enabled(&server.value)) {
                let mut connector = read_server(reader, server, folder);
                if folder != workspace && connectors.iter().any(|other| other.name == connector.name) {
                    connector.name = format!("{} ({})", connector.name, folder.display());
                }
                connectors.push(connector);
            }
        }
        connectors
    })
}

/// Each server of a client's config by name, as the JSON of a suite's connector.
pub fn client_definitions(file: &SourceFile) -> Read<Vec<(String, Value)>> {
    let connectors = read_client_config(file, Path::new("."))?;
    Ok(connectors
        .iter()
        .filter_map(|one| Some((one.name.clone(), definition(one.source.as_ref()?)?)))
        .collect())
}

fn definition(source: &Source) -> Option<Value> {
    let map = |settings: &[(String, Template)]| {
        let written = settings.iter().map(|(name, value)| (name.clone(), value.written()));
        (!settings.is_empty()).then(|| written.collect::<Value>())
    };
    let mut definition = match source {
        Source::Url(source) => json!({
            "url": source.url.written(),
            "headers": map(&source.headers),
            "transport": (source.transport == Transport::Sse).then_some("sse"),
        }),
        Source::Command(source) => json!({
            "command": source.words.iter().map(Template::written).collect::<Value>(),
            "env": map(&source.env),
            "cwd": source.cwd.as_ref().map(Template::written),
        }),
        Source::Code(_) | Source::Npm(_) => return None,
    };
    definition.as_object_mut()?.retain(|_, value| !value.is_null());
    Some(definition)
}

fn is_enabled(server: &Node) -> bool {
    server.get("disabled").and_then(Node::text) != Some("true")
}

fn read_server(reader: &mut Reader<'_>, server: &Entry, workspace: &Path) -> Connector {
    let node = &server.value;
    let parse = |text: &str| Template::parse(&translate_variables(text, workspace));
    let source = if let Some(url) = node.entry("url") {
        let is_sse = node.get("type").and_then(Node::text) == Some("sse");
        Some(Source::Url(UrlSource {
            url: reader.value(Some(url), parse).unwrap_or_default(),
            headers: reader.settings(node.entry("headers"), parse),
            transport: if is_sse { Transport::Sse } else { Transport::Auto },
            ca_file: None,
        }))
    } else if let Some(command) = node.entry("command") {
        let mut words = Vec::from_iter(reader.value(Some(command), parse));
        if let Some(args) = node.entry("args") {
            words.extend(reader.list(Some(args)).iter().filter_map(|word| reader.parsed(args, word, parse)));
        }
        Some(Source::Command(CommandSource {
            words,
            env: reader.settings(node.entry("env"), parse),
            cwd: reader.value(node.entry("cwd"), parse),
            env_file: reader.value(node.entry("envFile"), parse),
        }))
    } else {
        let message = format!("The server `{}` has neither a `command` nor a `url`", server.key);
        reader.problem(&server.key_span, message, "Give it one, or remove it.");
        None
    };
    Connector {
        location: Some(reader.place(&server.key_span)),
        ..Connector::new(&server.key, workspace, source)
    }
}

/// Rewrites the variables of VS Code and Cursor as ours. What they would prompt for (`${input:api-key}`)
/// is read from a variable (`API_KEY`).
fn translate_variables(text: &str, workspace: &Path) -> String {
    let mut pieces = text.split("${");
    let mut translated = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_once('}').unwrap_or_default();
        translated += &match name.split_once(':').unwrap_or((name, "")) {
            ("env", variable) => format!("${{{variable}}}{rest}"),
            ("input", id) => format!("${{{}}}{rest}", id.to_shouty_snake_case()),
            ("userHome", "") => format!("${{HOME}}{rest}"),
            ("workspaceFolder", "") => format!("{}{rest}", workspace.display()),
            ("workspaceFolderBasename", "") => {
                format!("{}{rest}", workspace.file_name().unwrap_or_default().display())
            }
            ("pathSeparator" | "/", "") => format!("{}{rest}", std::path::MAIN_SEPARATOR),
            _ => format!("${{{piece}"),
        };
    }
    translated
}
