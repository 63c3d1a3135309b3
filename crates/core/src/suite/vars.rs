//! `vars`: values for `{{name}}` that are not secret.

use std::collections::BTreeMap;

use serde_json::Value;

use super::placeholders::{self, Values};
use super::reader::Reader;
use crate::credentials::{find_keys, is_credential_name};
use crate::document::{Entry, Node, Span};
use crate::{json, words};

pub const TMP: &str = "tmp";
pub const PORT: &str = "port";
/// A run gives these their values, unless the suite does.
pub const SUPPLIED: [&str; 2] = [TMP, PORT];

const SECRET_FIX: &str = "These values end up in reports. Give a credential to the connector as `${NAME}` in `headers` or `env`, or in `identities`.";

pub type Vars = BTreeMap<String, Var>;

#[derive(Clone, Debug)]
pub struct Var {
    pub value: Value,
    /// It is text from a CSV file, from `--var` or from a regular expression.
    pub is_untyped: bool,
    /// What else such text can mean.
    pub parsed: Option<Value>,
}

impl Var {
    pub fn typed(value: Value) -> Self {
        Self { value, is_untyped: false, parsed: None }
    }

    pub fn untyped(text: &str) -> Self {
        let parsed = match text {
            "" => Some(Value::Null),
            // As spreadsheets and Python write them.
            "TRUE" | "True" => Some(true.into()),
            "FALSE" | "False" => Some(false.into()),
            _ => json::parse(text.as_bytes()).ok().filter(|value| !value.is_string()),
        };
        Self { value: text.into(), is_untyped: true, parsed }
    }

    /// Whether its value is known only when a run begins.
    pub fn has_placeholders(&self) -> bool {
        match &self.value {
            Value::String(text) => !self.is_untyped && text.contains("{{"),
            Value::Array(_) | Value::Object(_) => self.value.to_string().contains("{{"),
            _ => false,
        }
    }

    pub fn filled(&self, values: &Values) -> Self {
        match self.has_placeholders() {
            true => Self::typed(placeholders::fill(&self.value, values)),
            false => self.clone(),
        }
    }
}

pub fn values_of(vars: &Vars) -> Values {
    vars.iter().map(|(name, var)| (name.clone(), var.value.clone())).collect()
}

/// `known` are the names that a value may use, besides the built-in ones. `--var` has the last word.
pub fn read(reader: &mut Reader<'_>, entry: Option<&Entry>, known: &[&str]) -> Vars {
    let mut vars = Vars::new();
    for Entry { key, key_span, value } in reader.map(entry) {
        if !placeholders::is_name(key) || placeholders::BUILT_IN.contains(&key.as_str()) {
            let fix = "Use letters, digits and `_`. The names `uuid` and `timestamp` are built in.";
            reader.problem(key_span, format!("A var cannot be named `{key}`"), fix);
        }
        let json = value.to_json();
        if value.is_nothing() && reader.inputs.vars.iter().all(|(given, _)| given != key) {
            let fix = format!("Give it one here, or with `--var {key}=VALUE`.");
            reader.problem(key_span, format!("The var `{key}` has no value"), fix);
        }
        refuse_key(reader, &value.span, key, &json);
        refuse_unfilled(reader, value, known);
        vars.insert(key.clone(), Var::typed(json));
    }
    let given = reader.inputs.vars.iter();
    vars.extend(given.map(|(name, text)| (name.clone(), Var::untyped(text))));
    vars
}

/// Refuses a value that is a credential, or is named like one.
pub fn refuse_key(reader: &mut Reader<'_>, span: &Span, name: &str, value: &Value) {
    let message = if is_credential_name(name) && value.is_string() {
        format!("`{name}` is named like a credential")
    } else if !find_keys(json::to_text(value).as_bytes()).is_empty() {
        format!("The value of `{name}` looks like a credential")
    } else {
        return;
    };
    reader.conceal_span(span);
    reader.problem(span, message, SECRET_FIX);
}

/// Text that would be sent as it is written, where its writer expects a value.
pub fn refuse_unfilled(reader: &mut Reader<'_>, node: &Node, known: &[&str]) {
    node.children().for_each(|child| refuse_unfilled(reader, child, known));
    let text = node.text().unwrap_or_default();
    if text.starts_with("${") && !text.starts_with("${{") && text.ends_with('}') {
        let fix = "Write the value itself, or give it with `--var NAME=VALUE`.";
        reader.problem(&node.span, "`${...}` is not expanded here", fix);
    }
    let allowed = || known.iter().copied().chain(placeholders::BUILT_IN);
    for (_, name) in placeholders::find(text).filter(|(_, name)| allowed().all(|one| one != *name))
    {
        let fix =
            format!("{} For a literal `{{{{`, write `{{{{{{{{`.", words::suggest(name, allowed()));
        reader.problem(&node.span, format!("`{{{{{name}}}}}` has no value here"), fix);
    }
}
