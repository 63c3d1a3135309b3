//! What JavaScript takes and needs, where its connector does not say.

use std::collections::BTreeSet;

use secrecy::ExposeSecret;
use serde_json::{Value, json};
use toolvouch_core::credentials::is_secret_setting;

use crate::executor::Backend;
use crate::javascript::{Secret, placeholder_secret};

fn is_in_a_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The `a` of each `object.a` and `{ a } = object`.
fn fields_read<'a>(code: &'a str, object: &str) -> BTreeSet<&'a str> {
    let first_name =
        |text: &'a str| text.trim_start().split(|character| !is_in_a_name(character)).next();
    let mut names = BTreeSet::new();
    for (at, _) in code
        .match_indices(object)
        .filter(|(at, _)| !code[..*at].ends_with(|last| is_in_a_name(last) || last == '.'))
    {
        let before = code[..at].trim_end();
        let after = &code[at + object.len()..];
        match after.trim_start_matches('?').strip_prefix('.') {
            Some(field) => names.extend(first_name(field)),
            None => {
                let pattern = before
                    .strip_suffix('=')
                    .and_then(|before| before.trim_end().strip_suffix('}')?.rsplit_once('{'));
                names.extend(
                    pattern
                        .into_iter()
                        .flat_map(|(_, fields)| fields.split(','))
                        .filter_map(first_name),
                );
            }
        }
    }
    names.remove("");
    names
}

/// A tool's own schema, or for code that has none, one of the names that it reads.
pub fn schema_of(backend: &Backend, tool: &Value) -> Value {
    let code = match backend {
        Backend::Code(tool) if tool.parameters.is_none() => &tool.code,
        _ => return tool["inputSchema"].clone(),
    };
    let in_signature = code.split("execute").skip(1).find_map(|rest| {
        let rest = rest.trim_start_matches([' ', '=']).trim_start_matches("async").trim_start();
        Some(format!(
            "{{{}}} = params",
            rest.strip_prefix('(')?.trim_start().strip_prefix('{')?.split_once('}')?.0
        ))
    });
    let code = format!("{code};{}", in_signature.unwrap_or_default());
    let properties: Value =
        fields_read(&code, "params").into_iter().map(|name| (name, json!({}))).collect();
    json!({ "type": "object", "properties": properties })
}

/// The names and values in a tool's `config`, or in a package's `env`.
pub fn secrets_of(backend: &Backend) -> Vec<(String, String)> {
    let exposed = |name: &String, value: &secrecy::SecretString| {
        (name.clone(), value.expose_secret().to_owned())
    };
    match backend {
        Backend::Server(_) => Vec::new(),
        Backend::Code(tool) => {
            tool.secrets.iter().map(|secret| exposed(&secret.name, &secret.value)).collect()
        }
        Backend::Npm(tools) => {
            tools.settings.env.iter().map(|(name, value)| exposed(name, value)).collect()
        }
    }
}

/// Makes up each credential that the tool reads, declares or asks for in `complaint`, and was not given. This is
/// only for a tool whose `fetch` is mocked. Gives the names.
pub fn lend_secrets(backend: &mut Backend, complaint: &str) -> Vec<String> {
    let is_variable = |word: &&str| word.contains('_') && !word.contains(char::is_lowercase);
    let mut wanted: BTreeSet<_> =
        complaint.split(|character| !is_in_a_name(character)).filter(is_variable).collect();
    match &*backend {
        Backend::Server(_) => return Vec::new(),
        Backend::Code(tool) => wanted.extend(fields_read(&tool.code, "config")),
        Backend::Npm(tools) => wanted
            .extend(tools.package.manifest().env.iter().map(|variable| variable.name.as_str())),
    }
    let given = secrets_of(backend);
    wanted.retain(|name| is_secret_setting(name) && given.iter().all(|(given, _)| given != name));
    let names: Vec<_> = wanted.into_iter().map(str::to_owned).collect();
    for name in names.iter().cloned() {
        let value = placeholder_secret(&name).into();
        match backend {
            Backend::Code(tool) => {
                tool.secrets.push(Secret { name, value, is_json: false, hosts: None })
            }
            Backend::Npm(tools) => tools.settings.env.push((name, value)),
            Backend::Server(_) => {}
        }
    }
    names
}

/// Whether it is code that has no way to stop waiting for a response.
pub fn lacks_a_timeout(backend: &Backend) -> bool {
    matches!(backend, Backend::Code(tool) if !["signal", "setTimeout"].iter().any(|word| tool.code.contains(word)))
}

/// Code that parses no response cannot mind one that is no JSON.
pub fn may_parse_json(backend: &Backend) -> bool {
    !matches!(backend, Backend::Code(tool) if !["json(", "JSON.parse"].iter().any(|word| tool.code.contains(word)))
}
