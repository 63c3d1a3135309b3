//! Ranks the values that could be given to one parameter.

use std::collections::HashMap;

use serde_json::Value;

use super::names::{self, has_word};
use super::pool::{Known, Pool, Source};
use super::{described, paths};
use crate::json;
use crate::model::catalog;
use crate::schema::parameters::Field;

const MAX_CHOICES: usize = 10;
/// More values from one list would only fail in the same way.
const MAX_ALIKE: usize = 2;

const SAME_NAME: i32 = 100;
const SAME_KIND: i32 = 90;
const OFFERED: i32 = 85;
const SAME_SUBJECT: i32 = 75;
const OTHER_KIND: i32 = 55;
const DESCRIBED: i32 = 45;
const SEARCH_TERM: i32 = 44;
const CONVENTIONAL: i32 = 40;
const ANY_ID: i32 = 35;
pub const MADE_UP: i32 = 42;
pub const MADE_UP_REFERENCE: i32 = 28;

#[derive(Clone)]
pub struct Choice {
    /// None leaves the parameter out.
    pub value: Option<Value>,
    pub score: i32,
    pub known: Option<Known>,
}

/// The best first. `errors` are the tool's refusals so far.
pub fn choices(tool: &Value, field: &Field, pool: &Pool, errors: &[String]) -> Vec<Choice> {
    if !field.choices.is_empty() {
        return fixed_choices(field, errors);
    }
    let name = catalog::name(tool);
    let about_tool = tool["description"].as_str().unwrap_or_default();
    let said = format!("{} {about_tool}", errors.last().map_or("", String::as_str));
    let path = takes_a_path(field)
        .then(|| paths::Wanted::new(name, &field.name, &field.description, &said));
    let wanted = Wanted::new(name, field);
    let mut all: Vec<_> = pool
        .all()
        .iter()
        .filter_map(|known| {
            let score = match &path {
                Some(path) => path.score(known)?,
                None => wanted.score(known)?,
            };
            Some(Choice {
                value: Some(convert(&known.value, field)?),
                score,
                known: Some(known.clone()),
            })
        })
        .collect();
    all.sort_by_key(|choice| -choice.score);
    let mut counts = HashMap::new();
    all.retain(|choice| {
        let Some(known) = &choice.known else { return true };
        let text = json::to_text(&known.value);
        let form = path.as_ref().map(|_| (paths::extension(&text), paths::is_absolute(&text)));
        let count =
            counts.entry((known.tool.clone(), known.name.clone(), known.source, form)).or_insert(0);
        *count += 1;
        *count <= if path.is_some() { 1 } else { MAX_ALIKE }
    });

    let mut add = |score: i32, texts: Vec<String>| {
        let values = texts.into_iter().filter_map(|text| convert(&text.into(), field));
        all.extend(values.map(|value| Choice { value: Some(value), score, known: None }));
    };
    if field.kind == "string" || names::is_id(&field.name) {
        add(DESCRIBED, described::examples(&field.description));
        add(DESCRIBED, described::in_tool_description(about_tool, &field.name));
        let about_it = errors.iter().filter(|error| is_about(error, field));
        add(OFFERED, about_it.flat_map(|error| described::offered(error)).collect());
        add(CONVENTIONAL, conventional(name, about_tool, field));
    }
    all.sort_by_key(|choice| -choice.score);
    let mut distinct = Vec::<Choice>::new();
    for choice in all {
        if distinct.len() < MAX_CHOICES && distinct.iter().all(|other| other.value != choice.value)
        {
            distinct.push(choice);
        }
    }
    distinct
}

fn fixed_choices(field: &Field, errors: &[String]) -> Vec<Choice> {
    let ranked = field.choices.iter().zip(0..).map(|(choice, position)| {
        let is_offered =
            errors.iter().any(|error| error.contains(&format!("'{}'", json::to_text(choice))));
        let score = if is_offered { OFFERED } else { DESCRIBED - position };
        Choice { value: convert(choice, field), score, known: None }
    });
    ranked.filter(|choice| choice.value.is_some()).collect()
}

/// Whether an error names the parameter, or what it is about.
fn is_about(error: &str, field: &Field) -> bool {
    let words = names::words(error);
    let subject = names::subject(&field.name);
    let own = if subject.is_empty() { names::words(&field.name) } else { subject };
    own.iter().all(|word| words.contains(word))
}

pub fn takes_a_path(field: &Field) -> bool {
    let start: String = field.description.split(' ').take(4).collect::<Vec<_>>().join(" ");
    field.kind == "string" && (names::is_path(&field.name) || has_word("path", &start))
}

/// Values that most tools of a kind accept.
fn conventional(tool: &str, about_tool: &str, field: &Field) -> Vec<String> {
    let is_about =
        |words| [tool, about_tool, &field.description].iter().any(|text| has_word(words, text));
    let values: &[&str] = match &field.name {
        name if is_about("git")
            && has_word("revision rev ref commit target source base object", name) =>
        {
            &["HEAD"]
        }
        name if is_about("sql") && has_word("query statement", name) => &["SELECT 1"],
        name if has_word("time date", name) && !has_word("zone timezone", name) => {
            &["2025-01-01T12:00:00Z", "2025-01-01 12:00:00", "2025-01-01"]
        }
        name if has_word("pattern glob", name) => &["*"],
        _ => &[],
    };
    values.iter().map(|value| (*value).to_owned()).collect()
}

/// The value in the parameter's type, if it has a form in that type.
pub fn convert(value: &Value, field: &Field) -> Option<Value> {
    let converted = match value {
        Value::String(text) if field.is_number() => Value::Number(text.parse().ok()?),
        Value::Number(_) if field.is_number() => value.clone(),
        _ if field.kind == "string" => json::to_text(value).into(),
        _ => return None,
    };
    Some(if field.is_list { vec![converted].into() } else { converted })
}

struct Wanted<'a> {
    field: &'a Field,
    words: Vec<String>,
    /// What it picks. For a bare `id`, the tool's name says that.
    subject: Vec<String>,
    nouns: Vec<String>,
    is_bare: bool,
    is_id: bool,
    is_name: bool,
    is_search: bool,
}

impl<'a> Wanted<'a> {
    fn new(tool: &str, field: &'a Field) -> Self {
        let subject = names::subject(&field.name);
        let is_bare = subject.is_empty();
        Self {
            field,
            words: names::words(&field.name),
            subject: if is_bare { names::nouns(tool) } else { subject },
            nouns: names::nouns(tool),
            is_bare,
            is_id: names::is_id(&field.name),
            is_name: names::is_name(&field.name),
            is_search: has_word("search find", tool)
                && has_word("query q search keyword term", &field.name),
        }
    }

    fn score(&self, known: &Known) -> Option<i32> {
        // A count or an amount in one answer says nothing about another call.
        if self.field.is_number() && !self.is_id && known.source != Source::Fixture {
            return None;
        }
        let own = names::subject(&known.name);
        let subject = if own.is_empty() { &known.context } else { &own };
        let is_id = names::is_id(&known.name);
        let is_name = names::is_name(&known.name);
        let is_named_source =
            !known.tool.is_empty() && self.field.description.contains(&known.tool);
        let is_same_subject = self.subject.last().is_some_and(|noun| subject.last() == Some(noun))
            || own.is_empty()
                && (is_named_source
                    || subject.iter().any(|noun| self.subject.last() == Some(noun)));
        let is_plain = !self.is_id && !self.is_name;
        let score = match () {
            () if !self.is_bare && names::words(&known.name) == self.words => SAME_NAME,
            () if is_same_subject && (self.is_id && is_id || self.is_name && is_name) => SAME_KIND,
            () if is_same_subject && (is_plain || !is_id && !is_name) => {
                SAME_SUBJECT + i32::from(is_name)
            }
            () if is_same_subject => OTHER_KIND,
            () if self.is_search && is_name => {
                SEARCH_TERM + i32::from(known.context.iter().any(|noun| self.nouns.contains(noun)))
            }
            () if own.is_empty() && (self.is_id && is_id || self.is_name && is_name) => ANY_ID,
            () if known.name.is_empty() && self.is_id => ANY_ID - 5,
            () if own.is_empty() && is_plain && (is_id || is_name) && self.field.is_required => {
                ANY_ID - 10
            }
            () => return None,
        };
        Some(score + 2 * i32::from(known.source == Source::Created))
    }
}
