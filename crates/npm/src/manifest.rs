//! The contents of `package.json`. A field of the wrong type is ignored, as a registry does.

use serde::Serialize;
use serde_json::{Map, Value};
use toolvouch_core::json::items;

const MAX_SUBPATHS: usize = 64;

#[derive(Clone, Debug)]
pub struct Manifest {
    pub name: String,
    pub version: String,
    pub description: Option<String>,
    /// The package's topic.
    pub category: Option<String>,
    pub env: Vec<EnvVariable>,
    pub tools: Vec<NamedTool>,
    /// The email addresses of its maintainers, or else of its author.
    pub maintainers: Vec<String>,
    /// Without `./`. The main module is the empty one, and comes first.
    pub(crate) subpaths: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EnvVariable {
    pub name: String,
    pub description: Option<String>,
    pub required: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
}

/// An entry of `tpmjs.tools`.
#[derive(Clone, Debug)]
pub struct NamedTool {
    pub name: String,
    pub description: Option<String>,
    pub health_check: HealthCheck,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct HealthCheck {
    pub skip_execution: bool,
    /// As written: `{{timestamp}}` is still in them.
    pub test_params: Option<Map<String, Value>>,
    pub cleanup: Vec<Cleanup>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cleanup {
    pub tool: String,
    pub params: Map<String, Value>,
    /// A parameter's name, and the dotted path in the output that gives its value.
    pub mapping: Vec<(String, String)>,
}

impl Manifest {
    pub(crate) fn new(name: &str, json: &Value) -> Self {
        let tpmjs = &json["tpmjs"];
        Self {
            name: name.to_owned(),
            version: text(&json["version"]).unwrap_or_else(|| "0.0.0".to_owned()),
            description: text(&json["description"]),
            category: text(&tpmjs["category"]),
            env: items(&tpmjs["env"]).iter().filter_map(variable).collect(),
            tools: items(&tpmjs["tools"]).iter().filter_map(tool).collect(),
            maintainers: maintainers(json),
            subpaths: subpaths(&json["exports"]),
        }
    }
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

/// A person is `{name, email}`, or `Name <email>`.
fn maintainers(json: &Value) -> Vec<String> {
    let people = Some(items(&json["maintainers"]))
        .filter(|listed| !listed.is_empty())
        .unwrap_or(std::slice::from_ref(&json["author"]));
    let email = |person: &Value| {
        text(&person["email"])
            .or_else(|| Some(person.as_str()?.split_once('<')?.1.split_once('>')?.0.to_owned()))
    };
    people.iter().filter_map(email).collect()
}

fn variable(json: &Value) -> Option<EnvVariable> {
    Some(EnvVariable {
        name: text(&json["name"]).filter(|name| is_variable_name(name))?,
        description: text(&json["description"]),
        required: json["required"] != false,
        default: text(&json["default"]),
    })
}

pub fn is_variable_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(['=', '\0'])
}

fn tool(json: &Value) -> Option<NamedTool> {
    let check = &json["healthCheck"];
    Some(NamedTool {
        name: [&json["name"], &json["exportName"], json].into_iter().find_map(text)?,
        description: text(&json["description"]),
        health_check: HealthCheck {
            skip_execution: check["skipExecution"] == true,
            test_params: check["testParams"].as_object().cloned(),
            cleanup: items(&check["cleanup"]).iter().filter_map(cleanup).collect(),
        },
    })
}

fn cleanup(json: &Value) -> Option<Cleanup> {
    let mapping = json["mapping"].as_object().into_iter().flatten();
    Some(Cleanup {
        tool: text(&json["tool"])?,
        params: json["params"].as_object().cloned().unwrap_or_default(),
        mapping: mapping.filter_map(|(name, path)| Some((name.clone(), text(path)?))).collect(),
    })
}

fn subpaths(exports: &Value) -> Vec<String> {
    let is_code = |path: &&str| {
        let is_other_file =
            [".json", ".css", ".ts", ".wasm", ".md", "/"].iter().any(|end| path.ends_with(end));
        !is_other_file && !path.contains("..") && !path.contains(['*', '?', '#', '\\'])
    };
    let entries =
        || exports.as_object().into_iter().flatten().filter(|(_, target)| !target.is_null());
    let others: Vec<_> =
        entries().filter_map(|(key, _)| key.strip_prefix("./")).filter(is_code).collect();
    let has_main = others.is_empty() || entries().any(|(key, _)| key == ".");
    has_main.then_some("").into_iter().chain(others).take(MAX_SUBPATHS).map(str::to_owned).collect()
}
