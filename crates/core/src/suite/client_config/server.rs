//! One server of a client's config, under the keys of any client.

use super::variables::Translator;
use crate::document::{Entry, Node};
use crate::suite::reader::Reader;
use crate::suite::source::{CommandSource, Source, Transport, UrlSource};
use crate::suite::template::Template;

pub fn read(
    reader: &mut Reader<'_>,
    server: &Entry,
    translator: &Translator<'_>,
) -> Option<Source> {
    let node = &server.value;
    let parse = |text: &str| translator.parse(text);
    if let Some(url) = ["httpUrl", "url", "serverUrl"].into_iter().find_map(|key| given(node, key))
    {
        let mut headers =
            settings(reader, given(node, "headers").or(given(node, "http_headers")), parse);
        // Codex sends these only if their variables are set.
        headers.extend(settings(reader, given(node, "env_http_headers"), optional_variable));
        let bearer = |name: &str| Template::parse(&format!("Bearer ${{{name}}}"));
        let token = reader.value(given(node, "bearer_token_env_var"), bearer);
        headers.extend(token.map(|token| ("Authorization".to_owned(), token)));
        let is_sse = node.get("type").and_then(Node::text) == Some("sse");
        return Some(Source::Url(UrlSource {
            url: reader.value(Some(url), parse)?,
            headers,
            transport: if is_sse { Transport::Sse } else { Transport::Auto },
            ..UrlSource::default()
        }));
    }
    let Some(command) = given(node, "command") else {
        let message = format!("The server `{}` has neither a `command` nor a `url`", server.key);
        reader.problem(&server.key_span, message, "Give it one, or disable it.");
        return None;
    };
    // Zed also nests the program, its arguments and its variables under `command`.
    let (node, program) =
        given(&command.value, "path").map_or((node, command), |path| (&command.value, path));
    let mut words = Vec::from_iter(reader.value(Some(program), parse));
    if let Some(args) = given(node, "args") {
        words.extend(
            reader.list(Some(args)).iter().filter_map(|word| reader.parsed(args, word, parse)),
        );
    }
    let forwarded = reader.list(given(node, "env_vars")).iter().filter_map(|item| {
        let name = item.get("name").unwrap_or(item).text()?;
        Some((name.to_owned(), optional_variable(name).ok()?))
    });
    Some(Source::Command(CommandSource {
        words,
        env: forwarded.chain(settings(reader, given(node, "env"), parse)).collect(),
        cwd: reader.value(given(node, "cwd"), parse),
        env_file: reader.value(given(node, "envFile"), parse),
    }))
}

/// In these files `null` means that there is no value.
fn given<'n>(node: &'n Node, key: &str) -> Option<&'n Entry> {
    node.entry(key).filter(|entry| !entry.value.is_nothing())
}

fn settings(
    reader: &mut Reader<'_>,
    entry: Option<&Entry>,
    parse: impl Fn(&str) -> Result<Template, String>,
) -> Vec<(String, Template)> {
    let entries = reader.map(entry).iter().filter(|entry| !entry.value.is_nothing());
    entries
        .filter_map(|entry| Some((entry.key.clone(), reader.value(Some(entry), &parse)?)))
        .collect()
}

fn optional_variable(name: &str) -> Result<Template, String> {
    Template::parse(&format!("${{{name}:-}}"))
}
