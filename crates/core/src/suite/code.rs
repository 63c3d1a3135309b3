//! The keys that contain JavaScript: a tool's `code` or `code_file`, and a fixture's `test` or
//! `test_file`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::config_type::ConfigType;
use super::keys;
use super::reader::{Reader, one_or_many};
use super::template::Template;
use crate::document::{Entry, Node};
use crate::egress::Destination;
use crate::schema::validator::InputSchema;

#[derive(Clone, Debug)]
pub enum Code {
    Inline(String),
    File(PathBuf),
}

/// The engine that runs a JavaScript tool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Runtime {
    #[default]
    QuickJs,
    Deno,
}

impl Runtime {
    pub fn parse(name: &str) -> Result<Self, &'static str> {
        match name {
            "quickjs" => Ok(Self::QuickJs),
            "deno" => Ok(Self::Deno),
            _ => Err("Use `quickjs` or `deno`."),
        }
    }
}

#[derive(Clone)]
pub struct CodeSource {
    pub code: Code,
    pub runtime: Runtime,
    pub description: Option<String>,
    pub parameters: Option<Value>,
    pub secrets: Vec<SecretSetting>,
    pub allow_net: Vec<Template>,
}

impl CodeSource {
    pub fn new(code: Code) -> Self {
        Self {
            code,
            runtime: Runtime::default(),
            description: None,
            parameters: None,
            secrets: Vec::new(),
            allow_net: Vec::new(),
        }
    }
}

#[derive(Clone)]
pub struct SecretSetting {
    pub name: String,
    pub value: Template,
    pub kind: ConfigType,
    /// For a sealed secret, the only hosts that its value is sent to.
    pub hosts: Option<Vec<Destination>>,
}

/// Reads `KEY` or `KEY_file`.
pub fn read_code(reader: &mut Reader<'_>, node: &Node, key: &str) -> Option<Code> {
    let inline = node.entry(key);
    let file = node.entry(&format!("{key}_file"));
    let written = |text: &str| {
        if text.trim().is_empty() { Err("Fill it in, or remove it.") } else { Ok(text.to_owned()) }
    };
    reader
        .value(inline, written)
        .map(Code::Inline)
        .or(reader.value(file, written).map(|path| Code::File(path.into())))
}

pub fn read_source(reader: &mut Reader<'_>, node: &Node) -> Option<CodeSource> {
    let code = read_code(reader, node, "code")?;
    Some(CodeSource {
        code,
        runtime: reader.value(node.entry("runtime"), Runtime::parse).unwrap_or_default(),
        description: reader.text(node.entry("description")).map(str::to_owned),
        parameters: node.entry("parameters").and_then(|entry| read_parameters(reader, entry)),
        secrets: reader
            .map(node.entry("secrets"))
            .iter()
            .filter_map(|entry| read_secret(reader, entry))
            .collect(),
        allow_net: read_allow_net(reader, node),
    })
}

pub fn read_allow_net(reader: &mut Reader<'_>, node: &Node) -> Vec<Template> {
    let allow_net = node.entry("allow_net").map(|entry| {
        let parse = |text: &str| {
            let template = Template::parse(text)?;
            template.as_literal().map(Destination::parse).transpose()?;
            Ok::<_, String>(template)
        };
        one_or_many(&entry.value)
            .iter()
            .filter_map(|item| reader.parsed(entry, item, parse))
            .collect()
    });
    allow_net.unwrap_or_default()
}

fn read_parameters(reader: &mut Reader<'_>, entry: &Entry) -> Option<Value> {
    const FIX: &str = "Write a JSON Schema such as `{ type: object, required: [city], properties: { city: { type: string } } }`.";
    let schema = entry.value.to_json();
    // A bare map of names would be a valid schema too, and one that accepts everything.
    let fault = if schema["type"] == "object" {
        InputSchema::compile(&schema).err()
    } else {
        Some("it needs `type: object`".to_owned())
    };
    let Some(fault) = fault else { return Some(schema) };
    reader.problem(&entry.key_span, format!("`parameters` is not a valid schema ({fault})"), FIX);
    None
}

fn read_secret(reader: &mut Reader<'_>, entry: &Entry) -> Option<SecretSetting> {
    let name = entry.key.clone();
    let node = &entry.value;
    reader.conceal(node);
    if node.entries().is_none() {
        let written = reader.value(Some(entry), Template::parse)?;
        let typed = node.to_json();
        let kind = ConfigType::of(&typed);
        // YAML has other ways to write these, such as `True` and `.5`.
        let value =
            if kind == ConfigType::String { written } else { Template::literal(typed.to_string()) };
        return Some(SecretSetting { name, value, kind, hosts: None });
    }
    reader.section(node, &keys::SEALED);
    let hosts = node.entry("hosts");
    if let (Some(value), Some(kind), None) = (node.entry("value"), node.entry("type"), hosts) {
        let kind = ConfigType::ALL[reader.one_of(kind, &kind.value, &ConfigType::NAMES)?];
        return Some(SecretSetting {
            name,
            value: reader.value(Some(value), Template::parse)?,
            kind,
            hosts: None,
        });
    }
    let (Some(value), Some(hosts)) =
        (node.entry("value"), hosts.filter(|hosts| !one_or_many(&hosts.value).is_empty()))
    else {
        let fix = "Write `{ value: \"${KEY}\", hosts: [api.example.com] }`.";
        reader.problem(
            &entry.key_span,
            format!("The sealed secret `{name}` needs `value` and `hosts`"),
            fix,
        );
        return None;
    };
    if let Some(kind) = node.entry("type") {
        let fix = "Remove `type` or `hosts`. The code sees a sealed secret as a placeholder, which is text.";
        reader.problem(
            &kind.key_span,
            format!("The sealed secret `{name}` cannot have a `type`"),
            fix,
        );
    }
    let hosts = one_or_many(&hosts.value)
        .iter()
        .filter_map(|item| reader.parsed(hosts, item, Destination::parse))
        .collect();
    let value = reader.value(Some(value), Template::parse)?;
    Some(SecretSetting { name, value, kind: ConfigType::String, hosts: Some(hosts) })
}
