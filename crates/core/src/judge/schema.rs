//! `expect.schema`. Its caller runs the validator, which needs a deadline.

use serde_json::Value;

use super::mismatch::{CheckResult, Mismatch, WRONG_ANSWER_FIX};
use crate::model::outcome::Answer;
use crate::suite::Fixture;
use crate::{json, words};

pub struct SchemaExpectation<'a> {
    subject: String,
    pub schema: &'a Value,
    pub value: Value,
}

/// A `select` that finds nothing has failed already, and gives none.
pub fn schema_expectations<'a>(
    fixture: &'a Fixture,
    answer: &Answer,
) -> Vec<SchemaExpectation<'a>> {
    let expectations = fixture.assertions().filter_map(|(select, expect)| {
        let schema = expect.schema.as_deref()?;
        let (subject, value) = match select {
            Some(selector) => (format!("`{}`", selector.text), selector.apply(&answer.body())?),
            None => ("The answer".to_owned(), answer.body().into_owned()),
        };
        Some(SchemaExpectation { subject, schema, value })
    });
    expectations.collect()
}

impl SchemaExpectation<'_> {
    /// `validated` is how the value breaks the schema, or why that is not known.
    pub fn result(&self, validated: Result<Option<String>, String>) -> CheckResult {
        let subject = &self.subject;
        let wrong = |how: String| {
            Err(Mismatch::new(
                format!("{subject} does not match its `schema`: {how}"),
                WRONG_ANSWER_FIX,
            ))
        };
        match validated {
            Ok(Some(breach)) => wrong(breach),
            Ok(None) => passed_over(self.schema, &self.value)
                .map_or(Ok("matches the schema".to_owned()), wrong),
            Err(cause) => Err(Mismatch::could_not_run(
                format!("The `schema` could not be checked: it {cause}"),
                "Simplify the schema.",
            )),
        }
    }
}

/// A validator passes over `properties` for a value that is no object, and over a property whose
/// name is mistyped.
fn passed_over(schema: &Value, value: &Value) -> Option<String> {
    let has_any = |keywords: &[&str]| keywords.iter().any(|keyword| schema.get(keyword).is_some());
    if !has_any(&["type", "anyOf", "oneOf", "$ref"]) {
        if has_any(&["properties", "required"]) && !value.is_object() {
            return Some(format!(
                "it has {} where the schema describes an object",
                json::describe(value)
            ));
        }
        if has_any(&["items", "minItems", "maxItems"]) && !value.is_array() {
            return Some(format!(
                "it has {} where the schema describes a list",
                json::describe(value)
            ));
        }
    }
    let properties = schema["properties"].as_object().into_iter().flatten();
    let mut in_fields = properties.filter_map(|(name, inner)| match value.get(name) {
        Some(field) => passed_over(inner, field),
        None => {
            let mut undeclared =
                value.as_object()?.keys().filter(|key| schema["properties"].get(key).is_none());
            let key = undeclared.find(|key| words::is_typo(name, key))?;
            Some(format!("the schema has `{name}`, and the answer has `{key}`"))
        }
    });
    in_fields
        .next()
        .or_else(|| json::items(value).iter().find_map(|item| passed_over(&schema["items"], item)))
}
