//! Reads a connector's fixture calls.

use serde_json::{Map, Value};

use super::call_request::{CallRequest, Responses};
use super::fixture::{Capture, ExpectError, Fixture};
use super::reader::{Reader, one_or_many, parse_duration};
use super::references::Names;
use super::selector::Selector;
use super::{code, expectation, fixture_credentials, fixture_mistakes, keys, mock, placeholders};
use crate::credentials::is_credential_name;
use crate::document::{Content, Entry, Node};
use crate::model::catalog::{Kind, Target};

/// Only JavaScript's fixtures take `mocks` and `withhold`, and only a server's take `respond`.
pub fn read_all(reader: &mut Reader<'_>, node: &Node, is_for_code: bool) -> Vec<Fixture> {
    if node.items().is_some() {
        reader.problem(
            &node.span,
            "The list of fixtures needs a `calls` key above it",
            "Write `calls:` before the list.",
        );
        return Vec::new();
    }
    reader.section(node, &keys::FIXTURES);
    let calls = reader.list(node.entry("calls"));
    let (strays, owner): (&[_], _) = match is_for_code {
        true => (&["respond"], "an MCP server"),
        false => (&["mocks", "mock_keys", "withhold"], "a JavaScript tool or an npm package"),
    };
    for entry in calls.iter().flat_map(|call| strays.iter().filter_map(|stray| call.entry(stray))) {
        reader.problem(
            &entry.key_span,
            format!("`{}` has no effect here", entry.key),
            format!("Remove it. It is for {owner}."),
        );
    }
    let captures = calls.iter().filter_map(|call| call.get("capture")?.entries()).flatten();
    let mut names =
        Names { declared: captures.map(|entry| entry.key.as_str()).collect(), ..Names::default() };
    let mut fixtures: Vec<_> =
        calls.iter().filter_map(|call| read(reader, call, &mut names)).collect();
    for capture in fixtures.iter_mut().flat_map(|fixture| &mut fixture.captures) {
        capture.is_secret |= names.sent_as_credential.contains(capture.name.as_str());
    }
    fixtures
}

fn read<'n>(reader: &mut Reader<'_>, node: &'n Node, names: &mut Names<'n>) -> Option<Fixture> {
    let problems_before = reader.problem_count();
    reader.section(node, &keys::CALL);
    let target = read_target(reader, node, reader.problem_count() == problems_before);
    fixture_credentials::refuse(reader, node, names);
    fixture_mistakes::refuse(reader, node, names);
    let needs = names.needed_by(reader, node);
    let expect_error = read_expect_error(reader, node);
    let args = read_args(
        reader,
        node.entry("args"),
        target.as_ref().map(|target| target.kind),
        expect_error,
    );
    let select = reader.value(node.entry("select"), Selector::parse);
    if let (Some(entry), Some(Selector { is_singular: false, .. }), None) =
        (node.entry("select"), &select, node.get("expect"))
    {
        reader.problem(
            &entry.key_span,
            "This `select` always returns a list, so it cannot fail without an `expect`",
            "Add an `expect`.",
        );
    }
    let label = reader.text(node.entry("label")).map(str::to_owned);
    let expect =
        node.entry("expect").map(|entry| expectation::read(reader, entry)).unwrap_or_default();
    let captures = reader
        .map(node.entry("capture"))
        .iter()
        .filter_map(|entry| read_capture(reader, entry, names))
        .collect();
    let respond = read_responses(reader, node.get("respond"));
    if let (Some(_), Some(file)) = (node.entry("test"), node.entry("test_file")) {
        reader.problem(
            &file.key_span,
            "A fixture can have `test` or `test_file`, not both",
            "Combine them into one script.",
        );
    }
    let test = code::read_code(reader, node, "test");
    let mocks = node.get("mocks").map(|mocks| mock::read_all(reader, mocks));
    if let (Some(entry), None) = (node.entry("mock_keys"), &mocks) {
        let fix = "Add `mocks`, so that the fake values are not sent to a real service.";
        reader.problem(&entry.key_span, "`mock_keys` needs `mocks`", fix);
    }
    let max_time = reader.value(node.entry("max_time"), parse_duration);
    let timeout = reader.value(node.entry("timeout"), parse_duration);
    let unknown_args = reader.boolean(node.entry("unknown_args")).unwrap_or(false);
    let withhold = reader.texts(node.entry("withhold"));
    let mock_keys = reader.texts(node.entry("mock_keys"));
    Some(Fixture {
        location: Some(reader.place(&node.span)),
        label,
        request: CallRequest {
            target: target?,
            args,
            is_known_good: expect_error == ExpectError::No,
            respond,
            mocks,
            mock_keys,
            withhold,
            timeout,
        },
        unknown_args,
        expect,
        select,
        expect_error,
        captures,
        needs,
        test,
        max_time,
    })
}

fn read_target(reader: &mut Reader<'_>, node: &Node, keys_are_known: bool) -> Option<Target> {
    const FIX: &str = "Give each fixture exactly one of `tool`, `prompt` and `resource`.";
    let given: Vec<_> =
        Kind::ALL.into_iter().filter_map(|kind| Some((kind, node.entry(kind.name())?))).collect();
    match given.as_slice() {
        [(kind, entry)] => {
            let named = |name: &str| {
                if name.is_empty() { Err("Give it a name.") } else { Ok(name.to_owned()) }
            };
            return Some(Target { kind: *kind, name: reader.value(Some(entry), named)? });
        }
        [] if keys_are_known => {
            reader.problem(&node.span, "This fixture does not say what to call", FIX)
        }
        [] => {}
        [_, (_, second), ..] => {
            reader.problem(&second.key_span, "This fixture has a second target", FIX)
        }
    }
    None
}

fn read_expect_error(reader: &mut Reader<'_>, fixture: &Node) -> ExpectError {
    let Some(entry) = fixture.entry("expect_error") else { return ExpectError::No };
    let expected = match (&entry.value.content, entry.value.text()) {
        (Content::Scalar { value: Value::Bool(false), .. }, _) => ExpectError::No,
        (Content::Scalar { value: Value::Bool(true), .. }, _) => ExpectError::Refusal,
        (_, Some("any")) => ExpectError::Any,
        (_, Some("optional")) => ExpectError::Optional,
        _ => {
            let fix = "Write `true` or `false`, with no quotes, or `any` or `optional`.";
            reader.problem(&entry.value.span, "Invalid value for `expect_error`", fix);
            ExpectError::No
        }
    };
    if expected == ExpectError::Any && fixture.get("mocks").or(fixture.get("withhold")).is_none() {
        let message = "`expect_error: any` is for an error that `mocks` or `withhold` causes";
        reader.problem(
            &entry.key_span,
            message,
            "Write `expect_error: true`, with the error's text in `contains`.",
        );
    }
    expected
}

fn read_args(
    reader: &mut Reader<'_>,
    entry: Option<&Entry>,
    kind: Option<Kind>,
    expect_error: ExpectError,
) -> Map<String, Value> {
    if let (Some(entry), Some(Kind::Resource)) = (entry, kind) {
        reader.problem(
            &entry.key_span,
            "A resource takes no `args`",
            "Put the values into its URI.",
        );
    }
    let args = reader.map(entry).iter().filter_map(|argument| {
        let text = argument
            .value
            .text()
            .filter(|_| expect_error == ExpectError::Refusal)
            .unwrap_or_default();
        // A tool refuses an id that was never filled in, just as it refuses the one that was meant.
        if fixture_mistakes::is_variable(text) {
            fixture_mistakes::refuse_variable(reader, &argument.value);
        }
        let value = match kind {
            _ if text.strip_prefix('$').is_some_and(fixture_mistakes::is_variable) => {
                text[1..].into()
            }
            // The protocol has only text for a prompt's arguments.
            Some(Kind::Prompt) => reader.text(Some(argument))?.into(),
            _ => argument.value.to_json(),
        };
        Some((argument.key.clone(), value))
    });
    args.collect()
}

fn read_capture<'n>(
    reader: &mut Reader<'_>,
    entry: &'n Entry,
    names: &mut Names<'n>,
) -> Option<Capture> {
    let name = entry.key.as_str();
    if !placeholders::is_name(name) || placeholders::BUILT_IN.contains(&name) {
        let fix = "Use letters, digits and `_`. The names `uuid` and `timestamp` are built in.";
        reader.problem(&entry.key_span, format!("A capture cannot be named `{name}`"), fix);
    }
    names.captured_so_far.insert(name);
    let selector = reader.value(Some(entry), Selector::parse)?;
    let is_secret = is_credential_name(name) || selector.ends_at_a_credential();
    Some(Capture { name: name.to_owned(), selector, is_secret })
}

fn read_responses(reader: &mut Reader<'_>, node: Option<&Node>) -> Responses {
    let Some(node) = node else { return Responses::InOrder(Vec::new()) };
    for answer in one_or_many(node).iter().filter(|answer| answer.entries().is_none()) {
        let fix = "Write the form's fields, such as `{ confirm: true }`, or `{ action: decline }`.";
        reader.problem(
            &answer.span,
            format!("An answer in `respond` must be a map, but it is {}", answer.describe()),
            fix,
        );
    }
    match node.to_json() {
        Value::Array(answers) => Responses::InOrder(answers),
        answer => Responses::Always(answer),
    }
}
