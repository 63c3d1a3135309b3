//! Writes YAML as a person would.

use serde_json::{Value, json};

use crate::words;

pub fn to_yaml(value: &Value) -> String {
    block(value).into_iter().map(|line| line + "\n").collect()
}

/// Indented YAML down to the first list, whose items each take one line unless they hold code.
pub(super) fn block(value: &Value) -> Vec<String> {
    let Value::Object(entries) = value else {
        return crate::json::items(value).iter().flat_map(item).collect();
    };
    let holds_maps = |value: &Value| {
        value.as_object().is_some_and(|entries| !entries.is_empty())
            || crate::json::items(value).iter().any(Value::is_object)
    };
    let entries = entries.iter().flat_map(|(key, inner)| {
        let (beside, below) = match literal(inner) {
            Some((header, lines)) => (format!(" {header}"), lines),
            None if holds_maps(inner) => (String::new(), block(inner)),
            None => (format!(" {}", flow(inner)), Vec::new()),
        };
        [format!("{}:{beside}", flow(&json!(key)))].into_iter().chain(below.into_iter().map(indent))
    });
    entries.collect()
}

fn item(value: &Value) -> Vec<String> {
    let holds_code = value
        .as_object()
        .is_some_and(|entries| entries.values().any(|inner| literal(inner).is_some()));
    let mut lines = if holds_code { block(value) } else { vec![flow(value)] }.into_iter();
    let first = lines.next().map(|first| format!("- {first}"));
    first.into_iter().chain(lines.map(indent)).collect()
}

fn indent(line: String) -> String {
    if line.is_empty() { line } else { format!("  {line}") }
}

/// The header and the lines of a `|` block, for text of several lines that such a block keeps
/// exactly.
fn literal(value: &Value) -> Option<(&'static str, Vec<String>)> {
    let text = value.as_str()?;
    let (header, lines) = text.strip_suffix('\n').map_or(("|-", text), |lines| ("|", lines));
    let is_exact =
        lines.trim() == lines && words::escape_controls(text) == text && !text.contains('\u{feff}');
    (is_exact && lines.contains('\n'))
        .then(|| (header, lines.split('\n').map(str::to_owned).collect()))
}

/// YAML on one line, with quotes wherever any YAML reader could take text for something else.
pub(super) fn flow(value: &Value) -> String {
    const KEYWORDS: &[&str] = &["null", "true", "false", "yes", "no", "on", "off"];
    let is_plain = |text: &str| {
        text.starts_with(|first: char| first.is_ascii_alphabetic())
            && text
                .chars()
                .all(|character| character.is_ascii_alphanumeric() || "_-./".contains(character))
            && !KEYWORDS.contains(&text.to_lowercase().as_str())
    };
    match value {
        Value::String(text) if is_plain(text) => text.clone(),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", "))
        }
        Value::Object(entries) if !entries.is_empty() => {
            let entries = entries
                .iter()
                .map(|(key, inner)| format!("{}: {}", flow(&json!(key)), flow(inner)));
            format!("{{ {} }}", entries.collect::<Vec<_>>().join(", "))
        }
        other => words::escape_controls(&other.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::document::SourceFile;

    #[test]
    fn what_is_written_reads_back_the_same() {
        let texts = [
            "a\n\n  b\n",
            "a\n\tb",
            " a\nb",
            "a\r\nb\r\n",
            "a\nb\n\n",
            "# a\n- b: c",
            "a\n  \nb",
            "1.10",
            "no",
            "",
            "é\u{1b}\n😀",
        ];
        for text in texts {
            let value = json!({ "a": { "code": text, "none": {}, "calls": [{ "test": text, "args": { text: [text] } }, {}] } });
            let yaml = super::to_yaml(&value);
            let read =
                SourceFile::new("a.yaml", &yaml).parse(&mut Vec::new()).map(|root| root.to_json());
            assert_eq!(read, Some(value), "{yaml}");
        }
    }
}
