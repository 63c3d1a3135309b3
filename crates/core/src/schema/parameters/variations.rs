//! Changes to valid arguments, one at a time: those that break the schema, and those at the edge of
//! any tool.

use serde_json::{Map, Value, json};

use super::budget::Budget;
use super::merge::Keywords;
use super::{fit, hints};
use crate::json::{self, items};

const MAX_DEPTH: usize = 3;
const MAX_PLACES: usize = 60;
const MAX_CHOICES: usize = 5;
/// Past the sizes of common buffers and columns. The shorter comes first, since it makes the better
/// fixture.
const LONG_TEXTS: [usize; 2] = [1_100, 70_000];
/// Its characters take two, three and four bytes in UTF-8.
pub const NON_ASCII_TEXT: &str = "Zoë 東京 שלום 🫖";
/// They trip code that builds JSON, URLs, patterns or queries from text. None of them is a command
/// or a path.
const SPECIAL_TEXTS: [(&str, &str); 3] = [
    ("quotes and brackets", "a'b\"c\\d (e [f {g <h> *+? 100%z &=#"),
    ("accents and emoji", NON_ASCII_TEXT),
    ("control characters", "a\nb\tc\u{0}d"),
];

pub struct Variation {
    /// Such as `filter.tags[0]`.
    pub field: String,
    /// What follows the field's name in a sentence, such as `missing`.
    pub change: String,
    /// The schema refuses it, so the tool must too.
    pub is_invalid: bool,
    pointer: String,
    /// None takes the field out.
    value: Option<Value>,
}

impl Variation {
    pub fn value(&self) -> Option<&Value> {
        self.value.as_ref()
    }

    /// `full` supplies the field that it is inside of, if `base` lacks that.
    pub fn apply(
        &self,
        base: &Map<String, Value>,
        full: &Map<String, Value>,
    ) -> Map<String, Value> {
        let mut arguments = Value::from(base.clone());
        let (parent, last) = self.pointer.rsplit_once('/').unwrap_or_default();
        let is_inside = |name: &String| {
            format!("{}/", self.pointer).starts_with(&(json::pointer("", name) + "/"))
        };
        if let Some((name, value)) = full.iter().find(|(name, _)| is_inside(name)) {
            arguments[name] = value.clone();
        }
        match (
            &self.value,
            arguments.pointer_mut(if self.value.is_some() { &self.pointer } else { parent }),
        ) {
            (Some(value), Some(place)) => *place = value.clone(),
            (None, Some(Value::Object(fields))) => {
                fields.retain(|name, _| json::pointer("", name)[1..] != *last)
            }
            _ => {}
        }
        arguments.as_object_mut().map(std::mem::take).unwrap_or_default()
    }
}

/// Also returns whether the list is complete: a schema may be too large, or too complex to validate
/// against.
pub fn vary(
    schema: &Value,
    base: &Map<String, Value>,
    full: &Map<String, Value>,
    noise: &str,
) -> (Vec<Variation>, bool) {
    let budget = Budget::default();
    let mut walk =
        Walk { root: schema, budget: &budget, base, full, noise, places: 0, made: Vec::new() };
    walk.visit(&[schema], &full.clone().into(), ("", ""), 0);
    (walk.made, walk.places <= MAX_PLACES && !budget.is_spent())
}

struct Walk<'a> {
    root: &'a Value,
    budget: &'a Budget,
    base: &'a Map<String, Value>,
    full: &'a Map<String, Value>,
    /// Text that comes from the seed.
    noise: &'a str,
    places: usize,
    made: Vec<Variation>,
}

/// A value's pointer, and its name in a message.
type At<'a> = (&'a str, &'a str);

impl<'a> Walk<'a> {
    fn visit(
        &mut self,
        schemas: &[&'a Value],
        value: &Value,
        at @ (pointer, field): At<'_>,
        depth: usize,
    ) {
        self.places += 1;
        let keywords = Keywords::merge(self.root, schemas, 0, self.budget)
            .filter(|_| self.places <= MAX_PLACES);
        let Some(keywords) = keywords else { return };
        if depth > 0 {
            for (change, value) in breaches(&keywords, value) {
                self.add_if_invalid(at, change, Some(value));
            }
            // Another branch may have no format, and `fits` does not know formats.
            if let Some(format) =
                keywords.text("format").filter(|format| hints::format(format).is_some())
                && value.is_string()
                && !["uri-reference", "iri-reference", "uri-template"].contains(&format)
            {
                let made = variation(
                    at,
                    format!("not in the format `{format}`"),
                    Some("not valid!".into()),
                );
                self.made.push(Variation { is_invalid: !keywords.has_choices, ..made });
            }
            let edges =
                edges(&keywords, value, self.noise).into_iter().filter(|(_, edge)| edge != value);
            self.made.extend(edges.map(|(change, edge)| variation(at, change, Some(edge))));
        }
        match value {
            _ if depth == MAX_DEPTH => {}
            Value::Object(fields) => {
                for (name, inner) in fields.iter().take(MAX_PLACES) {
                    let field = if depth == 0 { name.clone() } else { format!("{field}.{name}") };
                    let at = (&*json::pointer(pointer, name), &*field);
                    self.add_if_invalid(at, "missing".to_owned(), None);
                    self.visit(&keywords.of_field(name, self.budget), inner, at, depth + 1);
                }
            }
            Value::Array(all) if !all.is_empty() => {
                self.visit(
                    &keywords.of_item(0),
                    &all[0],
                    (&format!("{pointer}/0"), &format!("{field}[0]")),
                    depth + 1,
                );
            }
            _ => {}
        }
    }

    fn add_if_invalid(&mut self, at: At<'_>, change: String, value: Option<Value>) {
        let made = Variation { is_invalid: true, ..variation(at, change, value) };
        let arguments = made.apply(self.base, self.full).into();
        if !fit::fits(self.root, self.root, &arguments, self.budget) && !self.budget.is_spent() {
            self.made.push(made);
        }
    }
}

fn variation((pointer, field): At<'_>, change: String, value: Option<Value>) -> Variation {
    Variation {
        field: field.to_owned(),
        change,
        is_invalid: false,
        pointer: pointer.to_owned(),
        value,
    }
}

/// Values that are likely to break the schema.
fn breaches(keywords: &Keywords<'_>, value: &Value) -> Vec<(String, Value)> {
    let other_type = if value.is_string() { json!(12345) } else { json!("text") };
    let mut all = vec![(format!("as {}", crate::json::describe(&other_type)), Some(other_type))];
    let mut add = |change: &str, value: Option<Value>| all.push((change.to_owned(), value));
    let number = |number: f64| super::number::written(number);
    let counts = |least: &str, most: &str, largest: f64| {
        let fewer = keywords
            .most(least)
            .filter(|least| (1.0..=largest).contains(least))
            .map(|least| least as usize - 1);
        (fewer, keywords.least(most).filter(|most| *most < largest).map(|most| most as usize + 1))
    };
    match value {
        Value::String(_) => {
            let (shorter, longer) = counts("minLength", "maxLength", LONG_TEXTS[1] as f64);
            add("below its `minLength`", shorter.map(|length| "x".repeat(length).into()));
            add("above its `maxLength`", longer.map(|length| "x".repeat(length).into()));
            add("not matching its `pattern`", keywords.text("pattern").map(|_| "no match!".into()));
        }
        Value::Number(_) => {
            let below = keywords
                .most("minimum")
                .map(|least| least - 1.0)
                .or(keywords.most("exclusiveMinimum"));
            let above = keywords
                .least("maximum")
                .map(|most| most + 1.0)
                .or(keywords.least("exclusiveMaximum"));
            add("below its `minimum`", below.map(number));
            add("above its `maximum`", above.map(number));
            add(
                "as a fraction",
                value
                    .as_f64()
                    .filter(|_| keywords.kind(false) == "integer")
                    .map(|whole| number(whole + 0.5)),
            );
        }
        Value::Array(listed) => {
            let (fewer, more) = counts("minItems", "maxItems", 1_000.0);
            let of_length = |length| listed.iter().cycle().take(length).cloned().collect();
            add("below its `minItems`", fewer.map(of_length));
            add("above its `maxItems`", more.map(of_length));
        }
        _ => {}
    }
    let outsider = if value.is_number() { json!(987_654) } else { json!("none-of-these") };
    add("outside its `enum`", keywords.all("enum").next().map(|_| outsider));
    all.into_iter().filter_map(|(change, value)| Some((change, value?))).collect()
}

/// Values that a tool may take or refuse, as long as it survives them.
fn edges(keywords: &Keywords<'_>, value: &Value, noise: &str) -> Vec<(String, Value)> {
    let named = |change: &str, value: Value| (change.to_owned(), value);
    let choices: Vec<_> = keywords.all("enum").flat_map(items).take(MAX_CHOICES).collect();
    let mut all = vec![named("as null", Value::Null)];
    match value {
        _ if !choices.is_empty() => {
            all.extend(
                choices
                    .into_iter()
                    .enumerate()
                    .map(|(at, one)| (format!("as choice {}", at + 1), one.clone())),
            );
        }
        Value::String(_) => {
            all.extend([named("empty", "".into()), named("blank", " ".into())]);
            all.extend(SPECIAL_TEXTS.map(|(name, text)| (format!("with {name}"), text.into())));
            all.push(named("as random text", noise.into()));
            all.extend(
                LONG_TEXTS
                    .map(|length| (format!("{length} characters long"), "x".repeat(length).into())),
            );
        }
        Value::Number(_) => all.extend([named("as 0", 0.into()), named("as -1", (-1).into())]),
        Value::Bool(flag) => all.push((format!("as {}", !flag), (!flag).into())),
        Value::Array(_) => all.push(named("empty", json!([]))),
        Value::Object(_) => all.push(named("empty", json!({}))),
        Value::Null => {}
    }
    all
}
