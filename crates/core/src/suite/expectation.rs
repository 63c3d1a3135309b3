//! `expect` and `select`, and the refusal of those that cannot fail.

use serde_json::Value;
use serde_json_path::JsonPath;

use super::reader::{Reader, one_or_many};
use super::{keys, path_syntax, substitution};
use crate::credentials::is_credential_name;
use crate::document::{Content, Entry};
use crate::placeholders;

#[derive(Clone, Debug, Default)]
pub struct Expect {
    pub contains: Vec<String>,
    pub not_contains: Vec<String>,
    pub equals: Option<Value>,
    pub min_items: Option<usize>,
    pub no_secrets: bool,
}

/// What a fixture's `expect_error` asks of its call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExpectError {
    No,
    /// `true`: it refuses its arguments.
    Refusal,
    /// It reports the fault that `mocks` or `withhold` causes, in any words, and does not crash.
    Any,
    /// It answers or refuses, and does not crash.
    Optional,
}

impl ExpectError {
    pub fn allows_success(self) -> bool {
        matches!(self, Self::No | Self::Optional)
    }
}

/// A JSONPath query (RFC 9535).
#[derive(Clone, Debug)]
pub struct Selector {
    pub text: String,
    path: JsonPath,
    pub is_singular: bool,
}

impl Selector {
    /// As a fixture has it, perhaps with placeholders. The error is the fix.
    pub fn parse(text: &str) -> Result<Self, String> {
        // Any number shows whether the path around a placeholder is valid.
        let stand_ins = placeholders::find(text).map(|(_, name)| (name.to_owned(), 1.into())).collect();
        let filled = substitution::fill_path(text, &stand_ins).map_err(|unusable| unusable.fix)?;
        Ok(Self { text: text.trim().to_owned(), ..Self::compile(&filled)? })
    }

    pub(crate) fn compile(text: &str) -> Result<Self, String> {
        // The parser's time doubles with each level of nesting.
        const DEEPEST: i32 = 6;
        let mut depths = text.bytes().scan(0, |depth, byte| {
            *depth += i32::from(b"[(".contains(&byte)) - i32::from(b"])".contains(&byte) && *depth > 0);
            Some(*depth)
        });
        if depths.any(|depth| depth > DEEPEST) {
            return Err(format!("Nest brackets no deeper than the limit of {DEEPEST} levels."));
        }
        let text = text.trim();
        let path = JsonPath::parse(text).map_err(|error| {
            format!(
                "Write a JSONPath such as `$.orders[0].id`. This one goes wrong at character {}.",
                error.position() + 1
            )
        })?;
        // The RFC allows only singular queries in a comparison, so the parser can tell us.
        let is_singular = JsonPath::parse(&format!("$[?{text}==1]")).is_ok();
        Ok(Self { text: text.to_owned(), path, is_singular })
    }

    /// A singular query's value, if it has one. Any other query always gives a list.
    pub fn apply(&self, body: &Value) -> Option<Value> {
        let found = self.path.query(body);
        if self.is_singular { found.first().cloned() } else { Some(found.into_iter().cloned().collect()) }
    }

    pub fn query<'a>(&self, body: &'a Value) -> Vec<&'a Value> {
        self.path.query(body).all()
    }

    /// Each segment, with the path that leads to it.
    pub fn segments(&self) -> Vec<(&str, &str)> {
        path_syntax::segments(&self.text)
    }

    pub fn ends_at_a_credential(&self) -> bool {
        is_credential_name(&self.text)
    }
}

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
                expect.not_contains = read_texts(reader, word).iter().map(|text| unwanted(text)).collect()
            }
            "no_secrets" => match reader.boolean(Some(word)) {
                Some(false) => refuse_as_vacuous(reader, word),
                _ => expect.no_secrets = true,
            },
            "equals" if matches!(word.value.content, Content::Missing) => refuse_as_vacuous(reader, word),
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
    reader.problem(&entry.key_span, format!("This `{}` cannot fail, so it proves nothing", entry.key), fix);
}
