//! Validates a tool's result against its `outputSchema`, and its arguments against its
//! `parameters`.

use jsonschema::error::ValidationErrorKind;
use jsonschema::{PatternOptions, ValidationError, Validator};
use serde_json::{Map, Value};

use crate::json;
use crate::limits::MIB;
use crate::model::finding::{Rule, Violation};

/// A compiled `outputSchema`, or the reason why it cannot be used.
pub struct OutputSchema {
    tool: String,
    validators: Result<Validators, String>,
}

/// A `format` is only advice in JSON Schema, so breaches are looked for without it first.
struct Validators {
    without_formats: Validator,
    with_formats: Validator,
}

impl OutputSchema {
    pub fn compile(tool: &str, schema: &Value) -> Self {
        let validators = build(schema, false).and_then(|without_formats| {
            Ok(Validators { without_formats, with_formats: build(schema, true)? })
        });
        Self { tool: tool.to_owned(), validators }
    }

    pub fn validate(&self, structured: Option<&Value>) -> Option<Violation> {
        let tool = &self.tool;
        let Some(structured) = structured else {
            let message = format!(
                "The tool `{tool}` declares an `outputSchema`, but `structuredContent` is missing"
            );
            return Some(Violation::new(Rule::MISSING_STRUCTURED_CONTENT, message));
        };
        let validators = match &self.validators {
            Ok(validators) => validators,
            Err(reason) => return Some(unusable(tool, reason)),
        };
        let (rule, error) = match validators.without_formats.validate(structured) {
            Err(error) => (Rule::OUTPUT_SCHEMA_MISMATCH, error),
            Ok(()) => {
                (Rule::OUTPUT_FORMAT_MISMATCH, validators.with_formats.validate(structured).err()?)
            }
        };
        Some(match error.kind() {
            ValidationErrorKind::BacktrackLimitExceeded { .. } => {
                unusable(tool, "a `pattern` is too complex to match")
            }
            _ => Violation::new(
                rule,
                format!("The result of `{tool}` does not match its `outputSchema`"),
            )
            .quoting(describe(&error)),
        })
    }
}

/// A JavaScript tool's compiled `parameters`.
pub struct InputSchema(Validator);

impl InputSchema {
    pub fn compile(schema: &Value) -> Result<Self, String> {
        build(schema, true).map(Self)
    }

    pub fn breach(&self, arguments: &Value) -> Option<String> {
        self.0.validate(arguments).err().map(|error| describe(&error))
    }
}

/// Ignores formats. A schema that cannot be evaluated shows no breach.
pub(crate) fn breach_of(schema: &Value, value: &Value) -> Option<String> {
    let error = build(schema, false).ok()?.validate(value).err()?;
    let is_too_complex = matches!(error.kind(), ValidationErrorKind::BacktrackLimitExceeded { .. });
    (!is_too_complex).then(|| describe(&error))
}

/// Whether holding `value` against `schema` is sure to end soon. References and `unevaluated…` can
/// make the work exponential, and without them it is bounded by the product of the two sizes.
pub fn is_quick(schema: &Value, value: Option<&Value>) -> bool {
    const MAX_PAIRS: usize = 1_000_000;
    !can_run_away(schema) && size(schema).saturating_mul(value.map_or(1, size)) <= MAX_PAIRS
}

fn can_run_away(schema: &Value) -> bool {
    const KEYWORDS: [&str; 5] =
        ["$ref", "$dynamicRef", "$recursiveRef", "unevaluatedItems", "unevaluatedProperties"];
    KEYWORDS.iter().any(|keyword| schema.get(keyword).is_some())
        || children(schema).any(can_run_away)
}

fn size(value: &Value) -> usize {
    1 + children(value).map(size).sum::<usize>()
}

fn children(value: &Value) -> impl Iterator<Item = &Value> {
    json::items(value).iter().chain(value.as_object().into_iter().flat_map(Map::values))
}

fn build(schema: &Value, holds_formats: bool) -> Result<Validator, String> {
    jsonschema::options()
        .offline()
        .should_validate_formats(holds_formats)
        .with_pattern_options(
            PatternOptions::fancy_regex().backtrack_limit(100_000).size_limit(10 * MIB),
        )
        .build(schema)
        .map_err(|error| describe(&error))
}

pub fn unusable(tool: &str, reason: &str) -> Violation {
    let message =
        format!("The result of `{tool}` could not be validated against its `outputSchema`");
    Violation::new(Rule::UNUSABLE_OUTPUT_SCHEMA, message).quoting(reason)
}

/// The value is masked: apart from its field's name, the redactor could not tell that it is a
/// credential.
fn describe(error: &ValidationError<'_>) -> String {
    let place = match error.instance_path().as_str() {
        "" => "the top level",
        path => path,
    };
    format!("at {place}, {}", error.masked_with("the value"))
}
