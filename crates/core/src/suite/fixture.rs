//! Reads a connector's fixture calls, and refuses credentials in them.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Map, Value};

use super::reader::{Reader, one_or_many, parse_duration};
use super::{Capture, Fixture, Responses, Selector, code, expectation, keys, mock};
use crate::catalog::{Kind, Target};
use crate::credentials::{find_keys, is_credential_name};
use crate::document::{Entry, Node};
use crate::placeholders;

const CREDENTIAL_FIX: &str = "Fixtures end up in reports. Give the credential to the connector through `headers` or \
                              `env`, or `capture` it from an earlier call and write exactly \"{{name}}\".";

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
        false => (&["mocks", "withhold"], "a JavaScript tool or an npm package"),
    };
    for entry in calls.iter().flat_map(|call| strays.iter().filter_map(|stray| call.entry(stray))) {
        reader.problem(
            &entry.key_span,
            format!("`{}` does nothing here", entry.key),
            format!("Remove it. It is for {owner}."),
        );
    }
    let captures = calls.iter().filter_map(|call| call.get("capture")?.entries()).flatten();
    let mut names =
        Names { declared: captures.map(|entry| entry.key.as_str()).collect(), ..Names::default() };
    let mut fixtures: Vec<_> = calls.iter().filter_map(|call| read(reader, call, &mut names)).collect();
    for capture in fixtures.iter_mut().flat_map(|fixture| &mut fixture.captures) {
        capture.is_secret |= names.sent_as_credential.contains(capture.name.as_str());
    }
    fixtures
}

/// The names of one connector's captures.
#[derive(Default)]
struct Names<'n> {
    declared: HashSet<&'n str>,
    captured_so_far: HashSet<&'n str>,
    sent_as_credential: HashSet<&'n str>,
}

fn read<'n>(reader: &mut Reader<'_>, node: &'n Node, names: &mut Names<'n>) -> Option<Fixture> {
    let problems_before = reader.problem_count();
    reader.section(node, &keys::CALL);
    let target = read_target(reader, node, reader.problem_count() == problems_before);
    for entry in ["args", "respond"].iter().filter_map(|key| node.entry(key)) {
        refuse_credentials(reader, &entry.key, &entry.value, names);
    }
    let mut needs = BTreeSet::new();
    for used in ["args", "respond", "resource", "expect"].iter().filter_map(|key| node.get(key)) {
        find_needs(reader, used, names, &mut needs);
    }
    if let Some(unwanted) = node.get("expect").and_then(|expect| expect.get("not_contains")) {
        refuse_mistyped_captures(reader, unwanted, names);
    }
    let args = read_args(reader, node.entry("args"), target.as_ref().map(|target| target.kind));
    let select = reader.value(node.entry("select"), Selector::parse);
    if let (Some(entry), Some(Selector { is_singular: false, .. }), None) =
        (node.entry("select"), &select, node.get("expect"))
    {
        reader.problem(
            &entry.key_span,
            "This `select` always gives a list, so alone it cannot fail",
            "Add an `expect`.",
        );
    }
    let label = reader.text(node.entry("label")).map(str::to_owned);
    let expect = node.entry("expect").map(|entry| expectation::read(reader, entry)).unwrap_or_default();
    let expect_error = reader.boolean(node.entry("expect_error")).unwrap_or(false);
    let captures = reader
        .map(node.entry("capture"))
        .iter()
        .filter_map(|entry| read_capture(reader, entry, names))
        .collect();
    let respond = read_responses(reader, node.get("respond"));
    if let (Some(_), Some(file)) = (node.entry("test"), node.entry("test_file")) {
        reader.problem(
            &file.key_span,
            "A fixture has `test` or `test_file`, not both",
            "Move the one into the other.",
        );
    }
    let test = code::read_code(reader, node, "test");
    let mocks = node.get("mocks").map(|mocks| mock::read_all(reader, mocks));
    let withhold = node.entry("withhold").map(|entry| {
        let names = one_or_many(&entry.value).iter();
        names.filter_map(|name| reader.text_of(entry, name).map(str::to_owned)).collect()
    });
    let max_time = reader.value(node.entry("max_time"), parse_duration);
    let timeout = reader.value(node.entry("timeout"), parse_duration);
    Some(Fixture {
        location: Some(reader.place(&node.span)),
        label,
        target: target?,
        args,
        expect,
        select,
        expect_error,
        captures,
        needs: needs.into_iter().collect(),
        respond,
        test,
        mocks,
        withhold: withhold.unwrap_or_default(),
        max_time,
        timeout,
    })
}

fn read_target(reader: &mut Reader<'_>, node: &Node, keys_are_known: bool) -> Option<Target> {
    const FIX: &str = "Give each fixture exactly one of `tool`, `prompt` and `resource`.";
    let given: Vec<_> =
        Kind::ALL.into_iter().filter_map(|kind| Some((kind, node.entry(kind.name())?))).collect();
    match given.as_slice() {
        [(kind, entry)] => {
            let named =
                |name: &str| if name.is_empty() { Err("Give it a name.") } else { Ok(name.to_owned()) };
            return Some(Target { kind: *kind, name: reader.value(Some(entry), named)? });
        }
        [] if keys_are_known => reader.problem(&node.span, "This fixture does not say what to call", FIX),
        [] => {}
        [_, (_, second), ..] => reader.problem(&second.key_span, "This fixture has a second target", FIX),
    }
    None
}

fn read_args(reader: &mut Reader<'_>, entry: Option<&Entry>, kind: Option<Kind>) -> Map<String, Value> {
    if let (Some(entry), Some(Kind::Resource)) = (entry, kind) {
        reader.problem(&entry.key_span, "A resource takes no `args`", "Put the values into its URI.");
    }
    let args = reader.map(entry).iter().filter_map(|argument| {
        let value = match kind {
            // The protocol has only text for a prompt's arguments.
            Some(Kind::Prompt) => reader.text(Some(argument))?.into(),
            _ => argument.value.to_json(),
        };
        Some((argument.key.clone(), value))
    });
    args.collect()
}

fn read_capture<'n>(reader: &mut Reader<'_>, entry: &'n Entry, names: &mut Names<'n>) -> Option<Capture> {
    let name = entry.key.as_str();
    if !placeholders::is_name(name) || [placeholders::UUID, placeholders::TIMESTAMP].contains(&name) {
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

/// `name` is the argument that `node` stands under.
fn refuse_credentials<'n>(reader: &mut Reader<'_>, name: &str, node: &'n Node, names: &mut Names<'n>) {
    if node.text().is_some_and(|text| !find_keys(text.as_bytes()).is_empty()) {
        reader.conceal(node);
        reader.problem(&node.span, format!("The value of `{name}` looks like a credential"), CREDENTIAL_FIX);
    }
    for item in node.items().unwrap_or_default() {
        refuse_credentials(reader, name, item, names);
    }
    for Entry { key, key_span, value } in node.entries().unwrap_or_default() {
        let captured =
            value.text().and_then(placeholders::exact).filter(|name| names.declared.contains(name));
        match captured {
            _ if !is_credential_name(key) => refuse_credentials(reader, key, value, names),
            Some(captured) => names.sent_as_credential.extend([captured]),
            None => {
                reader.conceal(value);
                reader.problem(key_span, format!("`{key}` is named like a credential"), CREDENTIAL_FIX);
            }
        }
    }
}

fn find_needs(reader: &mut Reader<'_>, node: &Node, names: &Names<'_>, needs: &mut BTreeSet<String>) {
    for (_, name) in placeholders::find(node.text().unwrap_or_default()) {
        if names.captured_so_far.contains(name) {
            needs.insert(name.to_owned());
        } else if names.declared.contains(name) {
            let message = format!("`{name}` is used before the fixture that captures it");
            reader.problem(&node.span, message, "Move this fixture below that one.");
        }
    }
    node.children().for_each(|child| find_needs(reader, child, names, needs));
}

/// Anywhere else a mistyped `{{name}}` makes the fixture fail. In `not_contains` it would always hold.
fn refuse_mistyped_captures(reader: &mut Reader<'_>, unwanted: &Node, names: &Names<'_>) {
    for item in one_or_many(unwanted) {
        for (_, name) in placeholders::find(item.text().unwrap_or_default())
            .filter(|(_, name)| !names.declared.contains(name))
        {
            if let Some(meant) =
                names.declared.iter().filter(|declared| strsim::osa_distance(declared, name) == 1).min()
            {
                reader.problem(
                    &item.span,
                    format!("Nothing captures `{name}`, so this cannot fail"),
                    format!("Did you mean `{meant}`?"),
                );
            }
        }
    }
}
