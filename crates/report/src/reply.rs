//! What `list` and `call` print.

use serde_json::Value;
use toolvouch_core::json::items;
use toolvouch_core::model::catalog::{self, Kind, types};
use toolvouch_core::model::outcome::Answer;
use toolvouch_core::redact::Reply;
use toolvouch_core::words::escape_controls;

use crate::terminal::{BOLD, DIM, paint};

const DESCRIPTION_CHARACTERS: usize = 110;

pub fn catalog(described: &Reply) -> String {
    let text = |value: &Value| escape_controls(value.as_str().unwrap_or_default());
    let server = &described["serverInfo"];
    let server =
        format!("{} {}", text(&server["name"]), text(&server["version"])).trim().to_owned();
    let facts = [text(&described["transport"]), text(&described["protocolVersion"]), server];
    let about = facts.into_iter().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(" · ");
    let mut page =
        format!("{}  {}\n", paint(BOLD, &text(&described["connector"])), paint(DIM, &about));

    type Signature = fn(&Value) -> String;
    let sections: [(&str, &str, &str, Signature); 4] = [
        ("Tools", "tools", "name", tool_signature),
        ("Prompts", "prompts", "name", prompt_signature),
        ("Resources", "resources", "uri", |_| String::new()),
        ("Resource templates", "resourceTemplates", "uriTemplate", |_| String::new()),
    ];
    for (title, key, name, signature) in sections {
        let listed = items(&described[key]);
        if !listed.is_empty() || key == "tools" {
            page += &format!("\n{title} ({})\n", listed.len());
        }
        for item in listed {
            let signature = paint(anstyle::Style::new(), &escape_controls(&signature(item)));
            page += &format!("  {}{signature}\n", paint(BOLD, &text(&item[name])));
            if let Some(first_line) = text(&item["description"]).trim().lines().next() {
                let shown: String = first_line.chars().take(DESCRIPTION_CHARACTERS).collect();
                let cut = if shown.len() < first_line.len() { " …" } else { "" };
                page += &format!("      {}\n", paint(DIM, &format!("{shown}{cut}")));
            }
        }
    }
    page
}

fn tool_signature(tool: &Value) -> String {
    let schema = &tool["inputSchema"];
    let parameters =
        schema["properties"].as_object().into_iter().flatten().map(|(name, property)| {
            let optional = if items(&schema["required"]).iter().any(|required| required == name) {
                ""
            } else {
                "?"
            };
            let alternatives = items(&property["anyOf"]).iter().chain([property]);
            let kinds: Vec<_> = alternatives.flat_map(|schema| types(&schema["type"])).collect();
            if kinds.is_empty() {
                format!("{name}{optional}")
            } else {
                format!("{name}{optional}: {}", kinds.join("|"))
            }
        });
    let read_only = if tool["annotations"]["readOnlyHint"] == true { "  [read-only]" } else { "" };
    format!("({}){read_only}", parameters.collect::<Vec<_>>().join(", "))
}

fn prompt_signature(prompt: &Value) -> String {
    let parameter = |argument: &Value| {
        format!(
            "{}{}",
            catalog::name(argument),
            if argument["required"] == true { "" } else { "?" }
        )
    };
    format!(
        "({})",
        items(&prompt["arguments"]).iter().map(parameter).collect::<Vec<_>>().join(", ")
    )
}

/// The whole answer: its text, a line for each block that is not text, and structured content that
/// adds to it.
pub fn result(kind: Kind, reply: &Reply) -> String {
    let answer = Answer::Result { kind, raw: Value::clone(reply) };
    let mut lines: Vec<_> = answer.blocks().into_iter().map(block).collect();
    lines.extend(
        answer
            .structured()
            .filter(|_| !answer.text_repeats_structured())
            .map(|structured| format!("{structured:#}")),
    );
    lines
        .iter()
        .map(|line| format!("{}\n", escape_controls(line.strip_suffix('\n').unwrap_or(line))))
        .collect()
}

pub fn json_rpc_error(error: &Reply) -> String {
    let data = error.get("data").map(|data| format!("{data:#}\n")).unwrap_or_default();
    escape_controls(&format!(
        "JSON-RPC error {}: {}\n{data}",
        error["code"],
        error["message"].as_str().unwrap_or_default()
    ))
}

fn block(block: &Value) -> String {
    let content = block.get("resource").unwrap_or(block);
    if let Some(text) = content["text"].as_str() {
        return text.to_owned();
    }
    let mut facts: Vec<_> = [&block["type"], &content["uri"], &content["mimeType"]]
        .into_iter()
        .filter_map(Value::as_str)
        .map(str::to_owned)
        .collect();
    facts.extend(
        content["data"]
            .as_str()
            .or(content["blob"].as_str())
            .map(|base64| format!("{} bytes", base64.trim_end_matches('=').len() * 3 / 4)),
    );
    format!("[{}]", facts.join(", "))
}
