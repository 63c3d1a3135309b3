//! What a JavaScript tool's source suggests about it, where its connector does not say.

use std::collections::BTreeSet;

use serde_json::{Value, json};

pub fn is_in_a_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The `a` of each `object.a` and `{ a } = object`.
pub fn fields_read<'a>(code: &'a str, object: &str) -> BTreeSet<&'a str> {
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

/// A schema of the parameters that the code reads.
pub fn infer_schema(code: &str) -> Value {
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

/// Whether the code has any way to stop waiting for a response.
pub fn may_set_a_timeout(code: &str) -> bool {
    ["signal", "setTimeout"].iter().any(|word| code.contains(word))
}

pub fn may_parse_json(code: &str) -> bool {
    ["json(", "JSON.parse"].iter().any(|word| code.contains(word))
}
