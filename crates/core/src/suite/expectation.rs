//! Reads `expect` and `select`, and rejects assertions that cannot fail.

use super::fixture::Expect;
use super::keys;
use super::reader::{Reader, one_or_many};
use crate::document::{Content, Entry};

pub fn read(reader: &mut Reader<'_>, entry: &Entry) -> Expect {
    let node = &entry.value;
    if node.is_nothing() || node.entries().is_some_and(<[_]>::is_empty) {
        let fix = "Add `contains`, `not_contains`, `equals` or `min_items`, or remove `expect`.";
        reader.problem(&entry.key_span, "An empty `expect` cannot fail, so it proves nothing", fix);
    }
    reader.section(node, &keys::EXPECT);
    let mut expect = Expect::default();
    for word in node.entries().unwrap_or_default() {
        match word.key.as_str() {
            "contains" => expect.contains = read_texts(reader, word),
            "not_contains" => {
                expect.not_contains =
                    read_texts(reader, word).iter().map(|text| unwanted(text)).collect()
            }
            "no_secrets" => match reader.boolean(Some(word)) {
                Some(false) => refuse_as_vacuous(reader, word),
                _ => expect.no_secrets = true,
            },
            "equals" if matches!(word.value.content, Content::Missing) => {
                refuse_as_vacuous(reader, word)
            }
            "equals" => expect.equals = Some(word.value.to_json()),
            "min_items" if word.value.text().is_none_or(|text| text == "0") => {
                refuse_as_vacuous(reader, word)
            }
            "min_items" => expect.min_items = reader.number(Some(word), 1..=u32::MAX as usize),
            _ => {}
        }
    }
    expect
}

/// A YAML block ends in a line break that its writer did not type.
fn unwanted(written: &str) -> String {
    let text = Some(written.trim_matches(['\r', '\n'])).filter(|text| !text.is_empty());
    text.unwrap_or(written).replace("$${", "${")
}

fn read_texts(reader: &mut Reader<'_>, entry: &Entry) -> Vec<String> {
    let items = one_or_many(&entry.value);
    if items.is_empty() || items.iter().any(|item| item.is_nothing() || item.text() == Some("")) {
        refuse_as_vacuous(reader, entry);
        return Vec::new();
    }
    items.iter().filter_map(|item| reader.text_of(entry, item).map(str::to_owned)).collect()
}

fn refuse_as_vacuous(reader: &mut Reader<'_>, entry: &Entry) {
    let fix = match entry.key.as_str() {
        "min_items" => "Ask for at least 1. For a list that must be empty, write `equals: []`.",
        "equals" => "Give it a value. For an answer with no body, write `equals: null`.",
        "no_secrets" => "Write `no_secrets: true`, or remove it.",
        _ => "Give it the text to look for. Put quotes around text that starts with `#`.",
    };
    reader.problem(
        &entry.key_span,
        format!("This `{}` cannot fail, so it proves nothing", entry.key),
        fix,
    );
}
