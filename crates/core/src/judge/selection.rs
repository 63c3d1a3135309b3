//! Why a path selects nothing. A list that is there and empty is an answer. A name that is not
//! there may be a typo, and then "nothing" would be true of any answer.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::model::finding::{Rule, Violation};
use crate::model::outcome::Answer;
use crate::suite::{Fixture, Selector, path_syntax};
use crate::{json, words};

/// A field that a filter reads: what stands before it, its path from `@`, and what it is compared
/// with.
static FILTERED_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"([=<>]|\w\()?\s*@((?:\.\w+|\['[^']*'\]|\["[^"]*"\]|\[-?\d+\])+)\s*(?:([=!<>]=?)\s*(['"]|-?\d|true|false)?)?"#).expect("it is valid")
});

/// One for each of the fixture's paths that selects nothing, where the path may be the cause.
pub fn empty_selections(fixture: &Fixture, answer: &Answer) -> Vec<Violation> {
    let selectors =
        fixture.select.iter().chain(fixture.captures.iter().map(|capture| &capture.selector));
    let body = std::cell::LazyCell::new(|| answer.body());
    let doubts = selectors.filter(|selector| !selector.is_singular).filter_map(|selector| {
        let cause = selector.query(&body).is_empty().then(|| path_hint(selector, &body))??;
        Some(Violation::new(
            Rule::EMPTY_SELECTION,
            format!("`{}` selects nothing: {cause}", selector.text),
        ))
    });
    doubts.collect()
}

fn query<'a>(path: &str, value: &'a Value) -> Vec<&'a Value> {
    Selector::compile(path).map(|selector| selector.query(value)).unwrap_or_default()
}

fn path_hint(selector: &Selector, body: &Value) -> Option<String> {
    let mut segments = selector.segments().into_iter();
    let (before, segment) =
        segments.find(|(before, segment)| query(&format!("{before}{segment}"), body).is_empty())?;
    let parents = query(before, body);
    if !path_syntax::takes_children(segment) {
        let name = segment.trim_matches(['.', '[', ']', '\'', '"']);
        return Some(format!("`{before}` has no `{name}`{}", hint(name, &parents)));
    }
    if !parents.iter().any(|parent| parent.is_array() || parent.is_object()) {
        return Some(format!("`{before}` is {}, not a list", json::describe(parents.first()?)));
    }
    let all_children = if segment.starts_with("..") { "..*" } else { "[*]" };
    let candidates = query(&format!("{before}{all_children}"), body);
    FILTERED_FIELD.captures_iter(segment).find_map(|field| filter_hint(&field, &candidates))
}

fn filter_hint(field: &regex::Captures<'_>, candidates: &[&Value]) -> Option<String> {
    let path = field.get(2)?.as_str();
    let selector =
        Selector::compile(&format!("${path}")).ok().filter(|_| !candidates.is_empty())?;
    let found: Vec<_> = candidates.iter().flat_map(|candidate| selector.query(candidate)).collect();
    if found.is_empty() {
        let name = selector.segments().first()?.1.trim_matches(['.', '[', ']', '\'', '"']);
        // `[?@.error]` asks whether any item has the field, so only a near miss casts doubt on it.
        let is_compared = field.get(1).or(field.get(3)).is_some();
        let is_near_miss = keys(candidates).any(|key| words::is_typo(name, key));
        return (is_compared || is_near_miss)
            .then(|| format!("no item has `@{path}`{}", hint(name, candidates)));
    }
    let wanted = match field.get(4)?.as_str() {
        "'" | "\"" => "text",
        "true" | "false" => "a boolean",
        _ => "a number",
    };
    let mut kinds =
        found.iter().filter(|value| !value.is_null()).map(|value| json::describe(value));
    let first = kinds.clone().next()?;
    kinds
        .all(|kind| kind != wanted)
        .then(|| format!("`@{path}` is {first}, and is compared with {wanted}"))
}

fn keys<'a>(objects: &'a [&Value]) -> impl Iterator<Item = &'a str> {
    objects
        .iter()
        .filter_map(|object| object.as_object())
        .flat_map(|fields| fields.keys().map(String::as_str))
}

fn hint(name: &str, objects: &[&Value]) -> String {
    const MAX_KEYS: usize = 1_000;
    let nearest =
        words::nearest(name, keys(objects).take(MAX_KEYS)).filter(|nearest| *nearest != name);
    nearest.map(|nearest| format!(", but there is `{nearest}`")).unwrap_or_default()
}
