//! Arguments for a tool that may write. It gets the ids that this run created, and otherwise values
//! that name nothing real: `1`, `README.md` and an example in a description may all exist.

use serde_json::{Map, Value};

use super::attempts::Attempt;
use super::pool::{Known, Pool, Source};
use super::{harvest, names, paths};
use crate::credentials::is_uuid;
use crate::json;
use crate::model::catalog;
use crate::schema::parameters::{self, Variation};

pub const UNUSED_NAME: &str = "toolvouch-probe";
const UNUSED_UUID: &str = "3f2b8c1e-5a4d-4e6f-9b7a-000000000001";
const UNUSED_NUMBER: u64 = 987_654_321;
const MAX_LEAVES: usize = 300;

/// Replaces each generated value that could name something real. Those in `written` are the
/// user's own, and stay. The error is why the tool cannot be called safely.
pub fn make_harmless(
    tool: &Value,
    schema: &Value,
    generated: &Map<String, Value>,
    written: Option<&Map<String, Value>>,
    pool: &Pool,
) -> Result<Attempt, String> {
    let mut leaves = Vec::new();
    for (name, value) in generated {
        if written.is_none_or(|written| !written.contains_key(name)) {
            gather(name, value, json::pointer("", name), &mut leaves);
        }
    }
    if leaves.len() > MAX_LEAVES {
        return Err("It may write, and has too many arguments to make harmless".to_owned());
    }
    let fields = parameters::fields(schema);
    let mut attempt = Attempt { args: generated.clone(), fed: Vec::new() };
    for (name, value, pointer) in leaves {
        let field = fields.iter().find(|field| json::pointer("", &field.name) == pointer);
        let is_reference = names::is_reference(name);
        let is_risky = value.as_str().is_some_and(|text| {
            let is_free = field.is_none_or(|field| !field.has_format);
            is_free
                && !text.contains("example.com")
                && (text.starts_with("test") || names::destroys(catalog::name(tool)))
        });
        if !is_reference && !is_risky || field.is_some_and(|field| !field.choices.is_empty()) {
            continue;
        }
        let created = created_for(catalog::name(tool), name, pool);
        let own = created.and_then(|known| match value {
            Value::String(_) => Some(json::to_text(&known.value).into()),
            _ => json::to_text(&known.value).parse().ok().map(Value::Number),
        });
        let mut values = own.clone().into_iter().chain(unused(name, value));
        let fitting = values.find_map(|value| {
            let mut changed = Value::from(attempt.args.clone());
            *changed.pointer_mut(&pointer)? = value.clone();
            let changed = changed.as_object()?.clone();
            parameters::allows(schema, &changed).then_some((value, changed))
        });
        match (fitting, field) {
            (Some((value, changed)), _) => {
                attempt.args = changed;
                let known = created.filter(|_| own == Some(value));
                attempt.fed.extend(known.map(|known| (name.to_owned(), known.clone())));
            }
            (None, Some(field)) if !field.is_required => {
                drop(attempt.args.shift_remove(&field.name))
            }
            // A word among fixed choices.
            (None, _)
                if !is_reference
                    || field.is_none()
                        && value
                            .as_str()
                            .is_some_and(|text| text.chars().all(char::is_alphabetic)) => {}
            (None, _) => {
                return Err(format!(
                    "It may write, and any `{name}` that its schema allows could be a real one"
                ));
            }
        }
    }
    Ok(attempt)
}

/// Each string and number, with the nearest field's name and its pointer.
fn gather<'a>(
    name: &'a str,
    value: &'a Value,
    pointer: String,
    leaves: &mut Vec<(&'a str, &'a Value, String)>,
) {
    match value {
        Value::Object(fields) => {
            for (name, field) in fields {
                gather(name, field, json::pointer(&pointer, name), leaves);
            }
        }
        Value::Array(items) => {
            for (at, item) in items.iter().enumerate() {
                gather(name, item, format!("{pointer}/{at}"), leaves);
            }
        }
        Value::String(_) | Value::Number(_) => leaves.push((name, value, pointer)),
        _ => {}
    }
}

/// The arguments, with a value for `name` that the schema allows and that names nothing.
pub fn with_unused(
    schema: &Value,
    args: &Map<String, Value>,
    name: &str,
    like: &Value,
) -> Option<Map<String, Value>> {
    let changed = unused(name, like).into_iter().map(|value| {
        let mut changed = args.clone();
        changed.insert(name.to_owned(), value);
        changed
    });
    { changed }
        .find(|changed| parameters::allows(schema, changed))
        .filter(|changed| changed != args)
}

/// Values like `generated` that are very unlikely to name anything.
fn unused(name: &str, generated: &Value) -> Vec<Value> {
    let Some(text) = generated.as_str() else { return vec![UNUSED_NUMBER.into()] };
    let is_digit = |letter: char| letter.is_ascii_digit();
    let stem = text.trim_end_matches(is_digit);
    let digits = text.len() - stem.len();
    let extension = paths::extension(text).filter(|_| names::is_path(name));
    let mut all = vec![
        format!("{UNUSED_NAME}{}", extension.map(|end| format!(".{end}")).unwrap_or_default()),
        UNUSED_NAME.replace('-', "_"),
        UNUSED_NAME.replace('-', ""),
        format!("{stem}{UNUSED_NUMBER}"),
    ];
    if is_uuid(text) {
        all.insert(0, UNUSED_UUID.to_owned());
    } else if digits > 0 && names::is_id(name) {
        all.rotate_right(1);
    }
    // An id of a fixed length, if it is long enough for a guess to miss.
    const MIN_GUESSED_LENGTH: usize = 6;
    if digits >= MIN_GUESSED_LENGTH {
        all.push(format!("{stem}{}", "9".repeat(digits)));
    } else if text.len() >= 2 * MIN_GUESSED_LENGTH {
        all.push(format!(
            "{}{}",
            &text[..text.floor_char_boundary(text.len() - MIN_GUESSED_LENGTH)],
            "9".repeat(MIN_GUESSED_LENGTH)
        ));
    }
    all.into_iter().map(Value::from).collect()
}

/// Whether a variation could pick something real: the item 0, the last item, or a whole folder.
pub fn may_name_something(variation: &Variation) -> bool {
    let field = variation.field.rsplit('.').next().unwrap_or_default().trim_end_matches("[0]");
    let picks = |value: &Value| {
        value.is_number() || value.as_str().is_some_and(|text| text.trim().len() < 2)
    };
    names::is_reference(field) && variation.value().is_some_and(picks)
}

/// The newest id that this run created for the same kind of thing. The id of a job may be the same
/// number as that of a real invoice.
fn created_for<'a>(tool: &str, parameter: &str, pool: &'a Pool) -> Option<&'a Known> {
    let noun = names::subject(parameter).pop().or_else(|| names::nouns(tool).pop());
    let is_same_kind = |known: &&Known| known.context.last() == noun.as_ref();
    pool.created().rfind(is_same_kind).filter(|_| names::is_id(parameter))
}

/// The id that a call has created: the answer's own, which the call was not given and which no
/// earlier answer had.
pub fn created_in(
    tool: &str,
    args: &Map<String, Value>,
    body: &Value,
    pool: &Pool,
) -> Option<Known> {
    let id = own_id(tool, body).filter(|_| names::creates(tool))?;
    let noun = names::nouns(tool).pop().unwrap_or_default();
    let mut given = Vec::new();
    let args = Value::from(args.clone());
    gather("", &args, String::new(), &mut given);
    let is_given = given.iter().any(|(name, value, _)| {
        names::is_reference(name) && json::to_text(value) == json::to_text(&id.value)
    });
    (!is_given && !pool.has_seen(&noun, &id.value))
        .then(|| Known { source: Source::Created, ..id }.of_tool(tool))
}

/// The id of the one thing that an answer is about, and not that of its owner or of its parts.
pub fn own_id(tool: &str, body: &Value) -> Option<Known> {
    let noun = names::nouns(tool).pop();
    let own = harvest::from_answer(tool, body).into_iter().filter(|known| {
        let subject = names::subject(&known.name).pop().or_else(|| known.context.last().cloned());
        let is_in_a_list = known.path.as_ref().is_some_and(|path| path.contains('['));
        names::has_word("id uuid", &known.name)
            && names::is_id(&known.name)
            && subject == noun
            && !is_in_a_list
    });
    let mut own: Vec<_> = own.collect();
    own.sort_by_key(|known| known.path.as_ref().map(|path| path.matches('.').count()));
    // Text with several ids is a list.
    let is_clear = own.len() == 1 || own.first().is_some_and(|known| known.path.is_some());
    own.into_iter().next().filter(|_| is_clear)
}

/// Every id in an answer, however long its lists are.
pub fn ids_in(tool: &str, body: &Value) -> Vec<String> {
    let mut leaves = Vec::new();
    gather("", body, String::new(), &mut leaves);
    let ids = leaves.into_iter().filter(|(name, ..)| names::has_word("id uuid", name));
    let in_text = harvest::from_answer(tool, body).into_iter().filter(|known| known.path.is_none());
    ids.map(|(_, value, _)| json::to_text(value))
        .chain(in_text.map(|known| json::to_text(&known.value)))
        .collect()
}
