//! `{{name}}` in a connector's settings.

use std::collections::BTreeSet;

use super::connector::ConnectorConfig;
use super::placeholders;
use super::reader::Reader;
use super::vars::{self, Vars};
use crate::document::Node;
use crate::words;

/// No text of these has braces of its own.
const STRICT_KEYS: [&str; 3] = ["url", "start", "roots"];
/// These may have, such as a template that the server is given.
const LENIENT_KEYS: [&str; 6] = ["command", "env", "cwd", "headers", "identities", "secrets"];

/// Reports the names that have no value, notes those that are used, and fills in each var whose
/// value is known already.
pub fn resolve(reader: &mut Reader<'_>, node: &Node, connector: &mut ConnectorConfig) {
    let known = connector.constant_names();
    for (keys, is_strict) in [(STRICT_KEYS.as_slice(), true), (&LENIENT_KEYS, false)] {
        for setting in keys.iter().filter_map(|key| node.get(key)) {
            visit(reader, setting, &known, is_strict, &mut connector.placeholders);
        }
    }
    node.get("vars").into_iter().for_each(|vars| note_names(vars, &mut connector.placeholders));
    let ready = connector.vars.iter().filter(|(_, var)| !var.has_placeholders());
    let ready: Vars = ready.map(|(name, var)| (name.clone(), var.clone())).collect();
    connector.fill_settings(&vars::values_of(&ready));
}

pub fn note_names(node: &Node, used: &mut BTreeSet<String>) {
    node.children().for_each(|child| note_names(child, used));
    used.extend(
        placeholders::find(node.text().unwrap_or_default()).map(|(_, name)| name.to_owned()),
    );
}

fn visit(
    reader: &mut Reader<'_>,
    node: &Node,
    known: &BTreeSet<String>,
    is_strict: bool,
    used: &mut BTreeSet<String>,
) {
    node.children().for_each(|child| visit(reader, child, known, is_strict, used));
    for (_, name) in placeholders::find(node.text().unwrap_or_default()) {
        if known.contains(name) {
            used.insert(name.to_owned());
        } else if is_strict
            || name.starts_with("upstream")
            || known.iter().any(|one| words::is_typo(name, one))
        {
            let fix = match words::nearest(name, known.iter().map(String::as_str)) {
                Some(nearest) => format!("Did you mean `{nearest}`?"),
                None if name.starts_with("upstream") => "Declare it under `upstreams`.".to_owned(),
                None => "Add it to the connector's `vars`.".to_owned(),
            };
            reader.problem(&node.span, format!("`{{{{{name}}}}}` has no value"), fix);
        }
    }
}
