//! Generates arguments for a tool from its JSON Schema: the schema's own examples and defaults
//! where they fit, else values that fit and that suit their field's name. The same schema gives the
//! same arguments.

mod budget;
pub mod declared;
mod fields;
mod fit;
mod hints;
mod merge;
mod number;
mod pattern;
mod samples;
mod string;
mod variations;

use serde_json::{Map, Value, json};

use crate::credentials::is_credential_name;
use crate::json::items;
use budget::Budget;
pub use fields::{Field, allows, fields};
pub use hints::text as likely_text;
use merge::Keywords;
pub use merge::resolve;
pub use samples::Samples;
pub use variations::{NON_ASCII_TEXT, Variation, vary};

const MAX_DEPTH: usize = 24;
const MAX_ITEMS: usize = 1_000;
/// How many values are tried for one place before the first is taken anyway.
const TRIES: usize = 12;

/// The best that could be made. A schema that is contradictory or huge gets arguments that may not
/// fit it.
pub fn generate(schema: &Value) -> Map<String, Value> {
    let generator = Generator { root: schema, budget: &Budget::default(), full_depth: 0 };
    match generator.value(&[schema], Place { name: "", depth: 0, variant: 0 }) {
        Some(Value::Object(arguments)) => arguments,
        _ => Map::new(),
    }
}

struct Generator<'a> {
    root: &'a Value,
    budget: &'a Budget,
    /// Objects above this depth get their optional fields too.
    full_depth: usize,
}

#[derive(Clone, Copy)]
struct Place<'a> {
    /// The nearest field's name.
    name: &'a str,
    depth: usize,
    /// Another number gives another value, where the schema has room for one.
    variant: usize,
}

impl<'a> Generator<'a> {
    /// A value for all of `schemas` at once. `None` where that leads too deep.
    fn value(&self, schemas: &[&'a Value], place: Place<'_>) -> Option<Value> {
        if place.depth > MAX_DEPTH {
            return None;
        }
        let mut first = None;
        for attempt in 0..TRIES {
            self.budget.spend(1)?;
            // Deep down, each level starts at another branch, so that a recursive type meets its
            // last case.
            let choice = attempt + place.depth.saturating_sub(3);
            let Some(keywords) = Keywords::merge(self.root, schemas, choice, self.budget) else {
                continue;
            };
            let given =
                keywords.suggestions().filter(|value| self.fits(schemas, value)).nth(place.variant);
            if let Some(given) = given {
                return self.copy(given);
            }
            let Some(made) =
                self.make(&keywords, Place { variant: place.variant + attempt, ..place })
            else {
                if keywords.has_choices { continue } else { break }
            };
            if self.fits(schemas, &made) || self.budget.spend(1).is_none() {
                return Some(made);
            }
            let is_nested = made.is_object() || made.is_array();
            first.get_or_insert(made);
            // Trying again and again inside a deep value would multiply the work at each level
            // above it.
            if is_nested && !keywords.has_choices && attempt > 0 {
                break;
            }
        }
        first
    }

    fn fits(&self, schemas: &[&Value], value: &Value) -> bool {
        schemas.iter().all(|schema| fit::fits(self.root, schema, value, self.budget))
    }

    fn copy(&self, value: &Value) -> Option<Value> {
        self.budget.spend_on(value).map(|()| value.clone())
    }

    fn make(&self, keywords: &Keywords<'a>, place: Place<'_>) -> Option<Value> {
        match keywords.kind(place.depth == 0) {
            "object" => self.object(keywords, place).map(Value::Object),
            "array" => self.array(keywords, place).map(Value::Array),
            "integer" => Some(number::make(keywords, place.name, place.variant, true)),
            "number" => Some(number::make(keywords, place.name, place.variant, false)),
            "boolean" => Some((hints::flag(place.name) != (place.variant % 2 == 1)).into()),
            "null" => Some(Value::Null),
            _ => string::make(keywords, place.name, place.variant, self.budget).map(Value::String),
        }
    }

    /// The required fields. An optional one may clash with another, so few are added.
    fn object(&self, keywords: &Keywords<'a>, place: Place<'_>) -> Option<Map<String, Value>> {
        let field = |name: &str| {
            let inner = Place { name, depth: place.depth + 1, variant: place.variant };
            self.budget.spend(keywords.len() + name.len() / 64)?;
            self.value(&keywords.of_field(name, self.budget), inner)
        };
        let mut object = Map::new();
        let mut wanted: Vec<&str> =
            keywords.all("required").flat_map(items).filter_map(Value::as_str).collect();
        if place.depth < self.full_depth {
            wanted.extend(
                keywords.field_names().take(MAX_ITEMS).filter(|name| !is_credential_name(name)),
            );
        }
        let least = keywords.most("minProperties").unwrap_or(0.0) as usize;
        let mut position = 0;
        let mut optional = keywords.field_names();
        loop {
            let name = match wanted.get(position) {
                Some(name) => (*name).to_owned(),
                None if object.len() >= least.min(MAX_ITEMS) => break,
                None => optional
                    .next()
                    .map_or_else(|| format!("key{}", object.len() + 1), str::to_owned),
            };
            position = (position + 1).min(wanted.len());
            self.budget.spend(1)?;
            if !object.contains_key(&name) {
                wanted.extend(keywords.needed_with(&name));
                let value = field(&name)?;
                object.insert(name, value);
            }
        }
        // With nothing required, a call with no arguments at all would often be refused.
        let takes_examples = object.is_empty();
        let most = keywords.least("maxProperties").map_or(MAX_ITEMS, |most| most as usize);
        for name in keywords.field_names().take(MAX_ITEMS).filter(|_| place.variant == 0) {
            if object.len() >= most || self.budget.spend(keywords.len()).is_none() {
                break;
            }
            let schemas = keywords.of_field(name, self.budget);
            let example = || {
                schemas
                    .iter()
                    .find_map(|schema| schema["examples"].get(0))
                    .filter(|_| takes_examples)
            };
            let given =
                example().or_else(|| schemas.iter().find_map(|schema| schema.get("default")));
            let given = given.filter(|value| !value.is_null() && !object.contains_key(name));
            if let Some(value) =
                given.filter(|value| self.fits(&schemas, value)).and_then(|value| self.copy(value))
            {
                object.insert(name.to_owned(), value);
            }
        }
        Some(object)
    }

    /// One item unless the schema says otherwise, since tools refuse empty lists.
    fn array(&self, keywords: &Keywords<'a>, place: Place<'_>) -> Option<Vec<Value>> {
        let containing = keywords
            .all("contains")
            .next()
            .map_or(0.0, |_| keywords.most("minContains").unwrap_or(1.0));
        let least = keywords.most("minItems").unwrap_or(0.0).max(containing) as usize;
        let most =
            keywords.least("maxItems").map_or(MAX_ITEMS, |most| most as usize).min(MAX_ITEMS);
        let is_unique = keywords.all("uniqueItems").any(|unique| *unique == json!(true));
        // A recursive type ends where a list may be empty.
        let usual = if place.depth < 6 { keywords.tuple_length().max(1) } else { 0 };
        let mut array: Vec<Value> = Vec::new();
        for index in 0..least.max(usual).min(most) {
            let mut schemas = keywords.of_item(index);
            schemas.extend(keywords.all("contains").filter(|_| index < containing as usize));
            let first = place.variant + if is_unique { index } else { 0 };
            let mut made = (first..first + TRIES).map_while(|variant| {
                self.value(&schemas, Place { depth: place.depth + 1, variant, ..place })
            });
            self.budget.spend(1 + index / 16)?;
            match made.find(|item| {
                !is_unique || !array.iter().any(|earlier| crate::json::equal(earlier, item))
            }) {
                Some(item) => array.push(item),
                None if index >= least => break,
                None => return None,
            }
        }
        Some(array)
    }
}
