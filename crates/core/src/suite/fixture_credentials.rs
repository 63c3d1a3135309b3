//! Refuses a credential in a fixture's `args` or `respond`.

use super::placeholders;
use super::reader::Reader;
use super::references::Names;
use crate::credentials::{find_keys, is_credential_name};
use crate::document::{Entry, Node};

const FIX: &str = "Fixtures end up in reports. Give the credential to the connector through `headers` or \
                   `env`, or `capture` it from an earlier call and write exactly \"{{name}}\".";

pub fn refuse<'n>(reader: &mut Reader<'_>, fixture: &'n Node, names: &mut Names<'n>) {
    let not_secret = reader.texts(fixture.entry("not_secret"));
    for entry in ["args", "respond"].iter().filter_map(|key| fixture.entry(key)) {
        refuse_under(reader, &entry.key, &entry.value, &not_secret, names);
    }
}

/// `name` is the argument that `node` stands under.
fn refuse_under<'n>(
    reader: &mut Reader<'_>,
    name: &str,
    node: &'n Node,
    not_secret: &[String],
    names: &mut Names<'n>,
) {
    if node.text().is_some_and(|text| !find_keys(text.as_bytes()).is_empty()) {
        reader.conceal(node);
        reader.problem(&node.span, format!("The value of `{name}` looks like a credential"), FIX);
    }
    for item in node.items().unwrap_or_default() {
        refuse_under(reader, name, item, not_secret, names);
    }
    for Entry { key, key_span, value } in node.entries().unwrap_or_default() {
        let captured =
            value.text().and_then(placeholders::exact).filter(|name| names.declared.contains(name));
        match captured {
            _ if !is_credential_name(key) || not_secret.contains(key) => {
                refuse_under(reader, key, value, not_secret, names)
            }
            Some(captured) => names.sent_as_credential.extend([captured]),
            None => {
                reader.conceal(value);
                let fix =
                    format!("{FIX} If it is not a credential, list its name under `not_secret`.");
                reader.problem(key_span, format!("`{key}` is named like a credential"), fix);
            }
        }
    }
}
