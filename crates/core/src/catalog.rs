//! What a connector offers: its tools, prompts, resources and resource templates, as it sent them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::finding::{Observation, Rule};
use crate::json;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Tool,
    Prompt,
    Resource,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Tool, Self::Prompt, Self::Resource];

    /// Also the fixture key that names a target of this kind.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tool => "tool",
            Self::Prompt => "prompt",
            Self::Resource => "resource",
        }
    }
}

/// What a call is aimed at: a tool's or a prompt's name, or a resource's URI.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub kind: Kind,
    pub name: String,
}

/// One of the four lists.
#[derive(Clone, Debug, Default)]
pub struct List {
    pub items: Vec<Value>,
    /// The listing broke off, so a name's absence proves nothing.
    pub incomplete: bool,
    positions: std::collections::HashMap<String, usize>,
}

impl List {
    pub fn new(items: Vec<Value>, incomplete: bool) -> Self {
        let positions =
            items.iter().enumerate().rev().map(|(at, item)| (name(item).to_owned(), at)).collect();
        Self { items, incomplete, positions }
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.positions.get(name).map(|at| &self.items[*at])
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.items.iter().map(name)
    }

    fn repeated_names(&self) -> impl Iterator<Item = &str> {
        self.names().enumerate().filter(|(at, name)| self.positions[*name] != *at).map(|(_, name)| name)
    }
}

pub fn name(item: &Value) -> &str {
    item["name"].as_str().unwrap_or_default()
}

#[derive(Clone, Debug, Default)]
pub struct Catalog {
    pub tools: List,
    pub prompts: List,
    pub resources: List,
    pub resource_templates: List,
}

impl Catalog {
    pub fn lists(&self) -> [(&'static str, &List); 4] {
        [
            ("tool", &self.tools),
            ("prompt", &self.prompts),
            ("resource", &self.resources),
            ("resource template", &self.resource_templates),
        ]
    }

    pub fn is_empty(&self) -> bool {
        self.lists().iter().all(|(_, list)| list.items.is_empty())
    }

    /// The list that should hold `target` and does not. Servers may serve resources that they do not list.
    pub fn list_lacking(&self, target: &Target) -> Option<&List> {
        let list = match target.kind {
            Kind::Tool => &self.tools,
            Kind::Prompt => &self.prompts,
            Kind::Resource => return None,
        };
        (!list.incomplete && list.get(&target.name).is_none()).then_some(list)
    }

    /// A tool that can be called unasked: it is marked read-only and needs no arguments.
    pub fn harmless_tool(&self) -> Option<&str> {
        let is_harmless = |tool: &&Value| {
            tool["annotations"]["readOnlyHint"] == true
                && json::items(&tool["inputSchema"]["required"]).is_empty()
        };
        self.tools.items.iter().find(is_harmless).map(name)
    }

    /// Definitions that are legal, but known to break clients.
    pub fn review(&self) -> Vec<Observation> {
        let mut seen = Vec::new();
        for (noun, list) in [("tool", &self.tools), ("prompt", &self.prompts)] {
            seen.extend(list.repeated_names().map(|name| {
                Observation::new(Rule::DUPLICATE_NAME, format!("More than one {noun} is named `{name}`"))
            }));
        }
        for tool in &self.tools.items {
            visit_schemas(&tool["inputSchema"], "/inputSchema", &mut |schema, pointer| {
                let is_array = schema.get("type").is_some_and(|kind| types(kind).any(|kind| kind == "array"));
                if is_array && !schema.contains_key("items") && !schema.contains_key("prefixItems") {
                    let message =
                        format!("The tool `{}` has an array with no `items` at {pointer}", name(tool));
                    seen.push(Observation::new(Rule::ARRAY_WITHOUT_ITEMS, message));
                }
            });
        }
        seen
    }

    pub fn to_json(&self) -> Map<String, Value> {
        let keys = ["tools", "prompts", "resources", "resourceTemplates"];
        keys.into_iter()
            .zip(self.lists())
            .map(|(key, (_, list))| (key.to_owned(), json!(list.items)))
            .collect()
    }
}

/// The names in a schema's `type`, which is one name or a list.
pub fn types(keyword: &Value) -> impl Iterator<Item = &str> {
    keyword.as_str().into_iter().chain(json::items(keyword).iter().filter_map(Value::as_str))
}

/// Visits a schema and each schema inside it, with its JSON pointer. Data such as `default` is left alone.
pub fn visit_schemas(schema: &Value, pointer: &str, visit: &mut impl FnMut(&Map<String, Value>, &str)) {
    const BY_NAME: &[&str] = &["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];
    const IN_PLACE: &[&str] = &[
        "items",
        "prefixItems",
        "additionalItems",
        "unevaluatedItems",
        "contains",
        "additionalProperties",
        "unevaluatedProperties",
        "propertyNames",
        "allOf",
        "anyOf",
        "oneOf",
        "not",
        "if",
        "then",
        "else",
    ];
    let Some(keywords) = schema.as_object() else { return };
    visit(keywords, pointer);
    for (keyword, value) in keywords {
        let here = || json::pointer(pointer, keyword);
        match value {
            Value::Object(named) if BY_NAME.contains(&keyword.as_str()) => {
                for (name, inner) in named {
                    visit_schemas(inner, &json::pointer(&here(), name), visit);
                }
            }
            _ if !IN_PLACE.contains(&keyword.as_str()) => {}
            Value::Array(listed) => {
                for (at, inner) in listed.iter().enumerate() {
                    visit_schemas(inner, &format!("{}/{at}", here()), visit);
                }
            }
            inner => visit_schemas(inner, &here(), visit),
        }
    }
}
