//! Why a path selects nothing. A list that is there and empty is an answer. A name that is not
//! there may be a typo, and then "nothing" would be true of any answer.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::mismatch::{CheckResult, Mismatch, WRONG_ANSWER_FIX, describe};
use crate::model::finding::{Rule, Violation};
use crate::model::outcome::Answer;
use crate::suite::{Capture, Fixture, Selector, path_syntax};
use crate::{json, words};

/// A field that a filter reads: what stands before it, its path from `@`, and what it is compared
/// with.
static FILTERED_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"([=<>]|\w\()?\s*@((?:\.\w+|\['[^']*'\]|\["[^"]*"\]|\[-?\d+\])+)\s*(?:([=!<>]=?)\s*(['"]|-?\d|true|false)?)?"#).expect("it is valid")
});

/// One for each of the fixture's paths that selects nothing, where the path may be the cause.
pub fn empty_selections(fixture: &Fixture, answer: &Answer) -> Vec<Violation> {
    // `exists: false` has its own test for a mistyped path.
    let selected = fixture.assertions().filter(|(_, expect)| expect.exists != Some(false));
    let selectors = selected
        .filter_map(|(select, _)| select)
        .chain(fixture.captures.iter().filter_map(Capture::selector));
    let body = std::cell::LazyCell::new(|| answer.body());
    let doubts = selectors
        .filter(|selector| !selector.is_singular)
        .filter_map(|selector| doubt(selector, &body));
    doubts.map(|message| Violation::new(Rule::EMPTY_SELECTION, message)).collect()
}

pub(super) fn doubt(selector: &Selector, body: &Value) -> Option<String> {
    let cause = selector.query(body).is_empty().then(|| path_hint(selector, body))??;
    Some(format!("`{}` selects nothing: {cause}", selector.text))
}

/// For a path of one value that is not there. It names the keys where the path breaks off.
pub(super) fn unmatched(key: &str, selector: &Selector, body: &Value) -> Mismatch {
    let mut parents = selector.segments().into_iter().rev();
    let reached = parents.find_map(|(before, _)| Some((before, *query(before, body).first()?)));
    let place = match reached {
        Some((before, parent)) if before != "$" => format!(". `{before}` is {}", describe(parent)),
        _ => format!(" in {}", describe(body)),
    };
    Mismatch::new(format!("`{key}` found nothing at `{}`{place}", selector.text), WRONG_ANSWER_FIX)
}

/// `exists: false`. Only the last part of the path may be missing, since a mistyped path finds
/// nothing in any answer.
pub(super) fn check_absent(selector: &Selector, body: &Value) -> CheckResult {
    let path = &selector.text;
    if !selector.query(body).is_empty() {
        return Err(Mismatch::new(format!("`{path}` exists, and must not"), WRONG_ANSWER_FIX));
    }
    let doubt = match selector.segments().last() {
        Some((before, last))
            if !path_syntax::takes_children(last) && !query(before, body).is_empty() =>
        {
            let name = last.trim_matches(['.', '[', ']', '\'', '"']);
            let mut parents = query(before, body);
            if last.starts_with("..") {
                parents.extend(query(&format!("{before}..*"), body));
            }
            let is_index = !last.contains(['.', '\'', '"']);
            let can_have_it =
                |parent: &&Value| if is_index { parent.is_array() } else { parent.is_object() };
            match keys(&parents).find(|key| words::is_typo(name, key)) {
                Some(key) => Some(format!("`{before}` has `{key}`")),
                None if parents.iter().any(can_have_it) => None,
                None => Some(format!("`{before}` is {}", json::describe(parents[0]))),
            }
        }
        _ => path_hint(selector, body),
    };
    match doubt {
        None => Ok(format!("`{path}` does not exist")),
        Some(doubt) => Err(Mismatch::new(
            format!("`{path}` finds nothing, but that may be a mistake in the path: {doubt}"),
            "Correct the path. To check that a whole object is gone, end the path at that object.",
        )),
    }
}

/// The key for which the last name of a path may be a typo.
pub(super) fn near_miss<'a>(selector: &Selector, body: &'a Value) -> Option<&'a str> {
    let (before, last) = *selector.segments().last()?;
    let name = last.trim_matches(['.', '[', ']', '\'', '"']);
    let fields = query(before, body).first()?.as_object()?;
    fields.keys().map(String::as_str).find(|key| words::is_typo(name, key))
}

/// `$.lines[*].price` leaves out a line that has no price, so a check of each price would pass.
pub(super) fn check_each_has_it(selector: &Selector, body: &Value) -> Result<(), Mismatch> {
    if selector.text.contains("..") {
        return Ok(());
    }
    let segments = selector.segments().into_iter().rev();
    for (before, segment) in segments.take_while(|(_, last)| !path_syntax::takes_children(last)) {
        let all = query(before, body).len();
        let lacking = all.saturating_sub(query(&format!("{before}{segment}"), body).len());
        if lacking > 0 {
            let name = segment.trim_matches(['.', '[', ']', '\'', '"']);
            return Err(Mismatch::new(
                format!("`{name}` is missing in {lacking} of the {all} values of `{before}`"),
                format!(
                    "Fix the tool. If it is optional, select only the items that have it, with `[?@{segment}]`."
                ),
            ));
        }
    }
    Ok(())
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
