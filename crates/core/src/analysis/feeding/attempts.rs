//! The search for arguments that one read-only tool accepts. Each refusal counts against the values
//! that it was given, and most against the one that it names.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::names;
use super::pool::{Known, Pool};
use super::ranking::{self, Choice, MADE_UP, MADE_UP_REFERENCE};
use crate::credentials::is_credential_name;
use crate::json;
use crate::schema::parameters::{self, Field, Samples};

const MAX_FIELDS: usize = 12;
const KEPT_COMBINATIONS: usize = 60;
/// An optional parameter stays out until the required ones have failed a few times.
const LEFT_OUT: i32 = 110;
const NAMED_PENALTY: i32 = 60;
const PENALTY: i32 = 12;

#[derive(Clone, Default)]
pub struct Attempt {
    pub args: Map<String, Value>,
    /// The parameters whose values came from the server.
    pub fed: Vec<(String, Known)>,
}

pub struct Attempts {
    /// The definition of the tool, or of a prompt.
    tool: Value,
    schema: Value,
    made_up: Samples,
    fields: Vec<Field>,
    tried: Vec<Map<String, Value>>,
    errors: Vec<String>,
    /// The parameters that an error named while they were left out.
    asked_for: Vec<String>,
    penalties: HashMap<(String, Option<String>), i32>,
}

impl Attempts {
    pub fn new(tool: &Value, schema: &Value) -> Option<Self> {
        let mut fields = parameters::fields(schema);
        fields.retain(|field| {
            (field.kind == "string" || field.is_number()) && !is_credential_name(&field.name)
        });
        fields.sort_by_key(|field| !field.is_required);
        Some(Self {
            tool: tool.clone(),
            schema: schema.clone(),
            made_up: Samples::of(schema, None, 0)?,
            fields,
            tried: Vec::new(),
            errors: Vec::new(),
            asked_for: Vec::new(),
            penalties: HashMap::new(),
        })
    }

    /// Whether a made-up value is likely to be refused.
    pub fn needs_values(&self) -> bool {
        self.fields.iter().any(|field| {
            field.is_required
                && field.choices.is_empty()
                && (field.kind == "string" || names::is_id(&field.name))
        })
    }

    pub fn needs_a_reference(&self) -> bool {
        self.fields.iter().any(|field| field.is_required && is_reference(field))
    }

    pub fn count(&self) -> usize {
        self.tried.len()
    }

    /// The most likely arguments that have not been tried.
    pub fn next(&self, pool: &Pool) -> Option<Attempt> {
        let mut best = vec![(0, Attempt { args: self.made_up.minimal.clone(), fed: Vec::new() })];
        let open = self.fields.iter().filter(|field| {
            field.is_required
                || !self.errors.is_empty() && (is_reference(field) || self.is_asked_for(field))
        });
        for field in open.take(MAX_FIELDS) {
            let choices = self.choices(field, pool);
            let extended = best.iter().flat_map(|(total, attempt)| {
                choices
                    .iter()
                    .map(move |choice| (total + choice.score, with(attempt, field, choice)))
            });
            best = extended.collect();
            best.sort_by_key(|(total, _)| -total);
            best.truncate(KEPT_COMBINATIONS);
        }
        let mut attempts = best.into_iter().map(|(_, attempt)| attempt);
        attempts.find(|attempt| !self.tried.contains(&attempt.args))
    }

    fn is_asked_for(&self, field: &Field) -> bool {
        self.asked_for.contains(&field.name)
    }

    fn choices(&self, field: &Field, pool: &Pool) -> Vec<Choice> {
        let mut all = ranking::choices(&self.tool, field, pool, &self.errors);
        all.retain(|choice| {
            let start = Attempt { args: self.made_up.minimal.clone(), fed: Vec::new() };
            parameters::allows(&self.schema, &with(&start, field, choice).args)
        });
        let made_up = self.made_up.minimal.get(&field.name).or(self.made_up.full.get(&field.name));
        if let Some(value) =
            made_up.filter(|value| all.iter().all(|one| one.value.as_ref() != Some(value)))
        {
            let is_meaningless = is_reference(field) || *value == "test";
            let score = if is_meaningless { MADE_UP_REFERENCE } else { MADE_UP };
            all.push(Choice { value: Some(value.clone()), score, known: None });
        }
        // Positions start at 0 or at 1.
        if field.is_number() && !field.is_list && names::has_word("index", &field.name) {
            all.push(Choice { value: Some(1.into()), score: MADE_UP - 1, known: None });
        }
        if !field.is_required || all.is_empty() {
            let score = if self.is_asked_for(field) { MADE_UP_REFERENCE - 1 } else { LEFT_OUT };
            all.push(Choice { value: None, score, known: None });
        }
        for choice in &mut all {
            choice.score -= self.penalties.get(&key(field, choice.value.as_ref())).unwrap_or(&0);
        }
        all
    }

    pub fn note_refusal(&mut self, attempt: Attempt, error: &str) {
        const MIN_NAMED_BYTES: usize = 3;
        let position = |field: &Field| {
            let value = attempt.args.get(&field.name)?;
            let text = json::to_text(json::items(value).first().unwrap_or(value));
            error.find(&text).filter(|_| text.len() >= MIN_NAMED_BYTES)
        };
        let named =
            self.fields.iter().filter_map(|field| Some((position(field)?, &field.name))).min();
        for field in &self.fields {
            let penalty = match named {
                Some((_, name)) if *name == field.name => NAMED_PENALTY,
                Some(_) => PENALTY / 3,
                None => PENALTY,
            };
            *self.penalties.entry(key(field, attempt.args.get(&field.name))).or_default() +=
                penalty;
        }
        let asked_for = self.fields.iter().map(|field| &field.name).filter(|name| {
            !attempt.args.contains_key(*name)
                && error
                    .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                    .any(|word| word == *name)
        });
        self.asked_for.extend(asked_for.cloned());
        self.tried.push(attempt.args);
        let error = error[..error.floor_char_boundary(2_000)].to_owned();
        self.errors.push(error);
    }
}

fn is_reference(field: &Field) -> bool {
    names::is_reference(&field.name) || ranking::takes_a_path(field)
}

fn key(field: &Field, value: Option<&Value>) -> (String, Option<String>) {
    (field.name.clone(), value.map(Value::to_string))
}

fn with(attempt: &Attempt, field: &Field, choice: &Choice) -> Attempt {
    let mut attempt = attempt.clone();
    attempt.args.extend(choice.value.clone().map(|value| (field.name.clone(), value)));
    attempt.fed.extend(choice.known.clone().map(|known| (field.name.clone(), known)));
    attempt
}
