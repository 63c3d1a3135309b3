//! `content-mismatch`: the text and the structured content of one answer disagree. The text may be
//! a summary, so only a value that both give is compared.

use heck::ToSnakeCase;
use serde_json::Value;

use crate::json;
use crate::model::finding::{Rule, Violation};
use crate::model::outcome::Answer;

pub fn find(answer: &Answer) -> Option<Violation> {
    let structured = answer.structured()?;
    let text = answer.text();
    // The Python SDK writes no block for an empty list.
    let is_nothing = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
    let has_data = structured.as_object().is_none_or(|fields| !fields.values().all(is_nothing));
    if has_data && (answer.blocks().is_empty() || text.trim() == "{}" && !wraps(structured)) {
        let message = "returns `structuredContent` with no text, so some clients show nothing";
        return Some(Violation::new(Rule::CONTENT_MISMATCH, message));
    }
    let (path, in_text, in_structured) = match json::parse(text.as_bytes()) {
        Ok(parsed) => {
            let is_wrapped = wraps(structured) && parsed.get("result").is_none();
            let structured = if is_wrapped { &structured["result"] } else { structured };
            first_difference(&parsed, structured, "$")?
        }
        Err(_) => differing_line(&text, structured)?,
    };
    let quote =
        format!("{path} is {in_text} in the text, and {in_structured} in `structuredContent`");
    let message = "returns text that disagrees with its structured content";
    Some(Violation::new(Rule::CONTENT_MISMATCH, message).quoting(quote))
}

/// The Python SDK puts a value that is no object under `result`.
fn wraps(structured: &Value) -> bool {
    structured.as_object().is_some_and(|fields| fields.len() == 1 && fields.contains_key("result"))
}

type Difference = (String, Value, Value);

fn first_difference(text: &Value, structured: &Value, path: &str) -> Option<Difference> {
    match (text, structured) {
        (Value::Object(fields), Value::Object(others)) => fields.iter().find_map(|(key, field)| {
            first_difference(field, others.get(key)?, &format!("{path}.{key}"))
        }),
        // A list of another length may have been shortened for the model.
        (Value::Array(items), Value::Array(others)) if items.len() == others.len() => {
            let mut pairs = items.iter().zip(others).enumerate();
            pairs.find_map(|(at, (item, other))| {
                first_difference(item, other, &format!("{path}[{at}]"))
            })
        }
        (Value::String(one), Value::String(other)) if is_same_text(one, other) => None,
        (Value::String(_), Value::String(_))
        | (Value::Number(_), Value::Number(_))
        | (Value::Bool(_), Value::Bool(_))
            if !json::equal(text, structured) =>
        {
            Some((path.to_owned(), text.clone(), structured.clone()))
        }
        _ => None,
    }
}

/// Two serialisers write one time in different ways, and a long text may have been cut.
fn is_same_text(one: &str, other: &str) -> bool {
    let time = |text: &str| text.parse::<jiff::civil::DateTime>().ok();
    let instant = |text: &str| text.parse::<jiff::Timestamp>().ok();
    let cut = one.strip_suffix("...").or(one.strip_suffix('…'));
    time(one).is_some_and(|one| time(other) == Some(one))
        || instant(one).is_some_and(|one| instant(other) == Some(one))
        || cut.is_some_and(|start| other.starts_with(start))
}

/// A line such as `Total: 5`, beside a field `total` that no such line agrees with.
fn differing_line(text: &str, structured: &Value) -> Option<Difference> {
    const MAX_LINES: usize = 200;
    let stated = text.lines().take(MAX_LINES).filter_map(|line| {
        let (label, number) = line.split_once(':')?;
        Some((label.to_snake_case(), number.trim().parse::<i64>().ok()?))
    });
    let stated: Vec<_> = stated.collect();
    structured.as_object()?.iter().find_map(|(key, field)| {
        let actual = field.as_i64()?;
        let name = key.to_snake_case();
        let mut numbers = stated.iter().filter(|(label, _)| *label == name);
        let (_, number) = numbers.next()?;
        (*number != actual && numbers.next().is_none())
            .then(|| (format!("$.{key}"), (*number).into(), field.clone()))
    })
}
