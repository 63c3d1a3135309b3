//! Reads `identity`, and the `mint` that may supply its token.

use serde_json::{Map, Value};

use super::account::url_template;
use super::account_keys::{IDENTITY, MINT};
use super::reader::Reader;
use super::selector::Selector;
use super::template::Template;
use crate::credentials::{is_credential_name, is_secret_setting};
use crate::document::{Entry, Node};

#[derive(Clone)]
pub struct ExpectedIdentity {
    pub subject: String,
    pub claims: Map<String, Value>,
}

#[derive(Clone)]
pub struct Mint {
    pub url: Template,
    pub headers: Vec<(String, Template)>,
    pub body: Value,
    /// Each text in `body`, by its JSON pointer.
    pub body_texts: Vec<(String, Template)>,
    pub token_path: Selector,
    pub jwks_url: Option<Template>,
}

impl Mint {
    /// Those that go to `url`.
    pub fn templates(&self) -> impl Iterator<Item = &Template> {
        self.headers.iter().chain(&self.body_texts).map(|(_, value)| value).chain([&self.url])
    }
}

pub fn read(reader: &mut Reader<'_>, entry: &Entry) -> Option<ExpectedIdentity> {
    reader.section(&entry.value, &IDENTITY);
    reader.require(entry, &["subject"]);
    let mut claims = Map::new();
    for claim in reader.map(entry.value.entry("claims")) {
        if is_credential_name(&claim.key)
            || super::inline_credentials::contains_credential(&claim.value.to_json().to_string())
        {
            reader.conceal(&claim.value);
            let message = format!("The claim `{}` looks like a credential", claim.key);
            reader.problem(&claim.key_span, message, "Remove it. Fixtures end up in reports.");
        }
        claims.insert(claim.key.clone(), claim.value.to_json());
    }
    Some(ExpectedIdentity { subject: reader.filled_text(entry.value.entry("subject"))?, claims })
}

pub fn read_mint(reader: &mut Reader<'_>, connector: &Node) -> Option<Mint> {
    let entry = connector.entry("mint")?;
    let node = &entry.value;
    reader.section(node, &MINT);
    reader.require(entry, &["url"]);
    let headers = reader.settings(node.entry("headers"), Template::parse);
    let mut body_texts = Vec::new();
    for field in reader.map(node.entry("body")) {
        read_texts(
            reader,
            field,
            &field.value,
            crate::json::pointer("", &field.key),
            &mut body_texts,
        );
    }
    let parse_path = |path: &str| match path.trim().starts_with('$') {
        true => Selector::parse(path),
        false => Selector::parse(&format!("$.{}", path.trim())),
    };
    let token_path = reader.value(node.entry("token_path"), parse_path);
    let jwks_url = reader.value(node.entry("jwks_url"), url_template);
    Some(Mint {
        url: reader.value(node.entry("url"), url_template)?,
        headers,
        body: node
            .get("body")
            .filter(|body| !body.is_nothing())
            .map_or(Map::new().into(), Node::to_json),
        body_texts,
        token_path: token_path.or_else(|| parse_path("access_token").ok())?,
        jwks_url,
    })
}

fn read_texts(
    reader: &mut Reader<'_>,
    entry: &Entry,
    node: &Node,
    at: String,
    texts: &mut Vec<(String, Template)>,
) {
    if is_secret_setting(&entry.key) {
        reader.conceal(node);
    }
    for field in node.entries().unwrap_or_default() {
        read_texts(reader, field, &field.value, crate::json::pointer(&at, &field.key), texts);
    }
    for (position, item) in node.items().unwrap_or_default().iter().enumerate() {
        read_texts(reader, entry, item, format!("{at}/{position}"), texts);
    }
    if node.text().is_some() && node.to_json().is_string() {
        texts.extend(reader.parsed(entry, node, Template::parse).map(|text| (at, text)));
    }
}
