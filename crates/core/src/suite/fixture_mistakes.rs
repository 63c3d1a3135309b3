//! Text in a fixture that does not mean what it seems to. Each of these would let a wrong answer
//! pass.

use super::reader::{Reader, one_or_many};
use super::references::Names;
use super::template::Template;
use crate::document::{Content, Node};

const VARIABLE_FIX: &str = "Write the value itself, or `capture` it from an earlier call. To check that no secret comes back, use `expect: { no_secrets: true }`. For a literal `${`, write `$${`.";

pub fn refuse(reader: &mut Reader<'_>, fixture: &Node, names: &Names<'_>) {
    for node in ["resource", "args", "respond", "expect", "select"]
        .iter()
        .filter_map(|key| fixture.get(key))
    {
        refuse_cut_by_comment(reader, node);
    }
    let unwanted = fixture.get("expect").and_then(|expect| expect.get("not_contains"));
    for item in unwanted.map(one_or_many).unwrap_or_default() {
        refuse_variable(reader, item);
        refuse_unmatchable(reader, item, names);
    }
    fixture.get("select").into_iter().for_each(|path| refuse_variable(reader, path));
}

/// YAML reads `Order #42` as `Order`.
fn refuse_cut_by_comment(reader: &mut Reader<'_>, node: &Node) {
    node.children().for_each(|child| refuse_cut_by_comment(reader, child));
    let empty = node
        .entries()
        .unwrap_or_default()
        .iter()
        .filter(|entry| matches!(entry.value.content, Content::Missing));
    for entry in empty {
        let rest = reader.text_and_rest_of_line(&entry.key_span).map_or("", |(_, rest)| rest);
        let comment = rest.trim_start_matches([':', ' ']).strip_prefix('#');
        if comment.is_some_and(|comment| comment.starts_with(char::is_alphanumeric)) {
            let message = format!(
                "`{}` has no value, because YAML reads `#` as the start of a comment",
                entry.key
            );
            reader.problem(&entry.key_span, message, "Put quotes around the value.");
        }
    }
    let Content::Scalar { value, written } = &node.content else { return };
    let Some((source, rest)) = reader.text_and_rest_of_line(&node.span) else { return };
    let Some(comment) = rest.trim_start().strip_prefix('#').map(str::trim_end) else { return };
    let looks_like_text = comment.starts_with(|first: char| first.is_alphanumeric())
        || comment.trim_start().parse::<u64>().is_ok();
    if value.is_string() && source == written && looks_like_text {
        let fix =
            "Put quotes around the whole text. If it is a comment, put a space after the `#`.";
        reader.problem(
            &node.span,
            "The text ends here, because YAML reads ` #` as the start of a comment",
            fix,
        );
    }
}

/// Variables are filled in a connector's settings only, since fixtures end up in reports.
pub fn refuse_variable(reader: &mut Reader<'_>, node: &Node) {
    let template = match node.text().map(Template::parse) {
        Some(Ok(template)) => template,
        // Such as `${env:NAME}`. In `${{price}}` a capture follows a dollar sign.
        Some(Err(_)) if !node.text().is_some_and(|text| text.contains("${{")) => {
            let message = "`${...}` is not expanded in a fixture, so this would pass on any value";
            return reader.problem(&node.span, message, VARIABLE_FIX);
        }
        _ => return,
    };
    if let Some((name, _)) = template.variables().next() {
        let message =
            format!("`${{{name}}}` is not expanded in a fixture, so this would pass on any value");
        reader.problem(&node.span, message, VARIABLE_FIX);
    }
}

/// Whether the text is one `${NAME}` and nothing else.
pub fn is_variable(text: &str) -> bool {
    let name = text.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    name.is_some_and(super::template::is_variable_name)
}

fn refuse_unmatchable(reader: &mut Reader<'_>, item: &Node, names: &Names<'_>) {
    let text = item.text().unwrap_or_default();
    if text.trim().contains('\n') {
        let fix = "To forbid each line, write a list. To forbid the whole text, write it on one line: a space also matches a line break.";
        reader.problem(
            &item.span,
            "This `not_contains` has several lines, and would pass on any one of them",
            fix,
        );
    }
    let outside_placeholders = super::placeholders::without(text);
    let mut in_braces =
        outside_placeholders.split('{').skip(1).filter_map(|rest| rest.split_once('}'));
    if let Some((name, _)) = in_braces.find(|(name, _)| names.declared.contains(name.trim())) {
        let fix = format!("Write `{{{{{}}}}}`, with two braces on each side.", name.trim());
        reader.problem(
            &item.span,
            "This placeholder is missing a brace, so it is not replaced",
            fix,
        );
    }
}
