//! Classification rules that an operator adds. They take precedence over the built-in ones.

use regex::{Regex, RegexBuilder};

use super::category::{Category, Classification, UNRECOGNISED};
use super::failure::Failure;
use super::wording;
use crate::limits::MIB;

const MAX_NAME_LENGTH: usize = 64;
const MAX_PATTERN_LENGTH: usize = 1_000;
/// Matching costs the length of the message times the size of the compiled pattern.
const MAX_COMPILED_BYTES: usize = MIB;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct InvalidRule {
    pub message: String,
    pub fix: &'static str,
}

#[derive(Clone, Debug)]
pub struct OperatorRule {
    name: String,
    pattern: Regex,
    category: Category,
}

impl OperatorRule {
    /// `pattern` is a regular expression that may match anywhere in a message, in any case.
    pub fn new(name: &str, pattern: &str, category: Category) -> Result<Self, InvalidRule> {
        let invalid = |message: String, fix| Err(InvalidRule { message, fix });
        let name = name.trim();
        if !(1..=MAX_NAME_LENGTH).contains(&name.chars().count()) || name.contains(char::is_control)
        {
            let message =
                format!("A rule name must be one line of 1 to {MAX_NAME_LENGTH} characters");
            return invalid(message, "Give it a short name, such as `acme-licence`.");
        }
        if name == UNRECOGNISED {
            return invalid(
                format!("`{name}` is reserved for errors that match no rule"),
                "Choose another name.",
            );
        }
        if category == Category::Checker {
            let message = "A rule cannot use `checker`: that category depends on where an error happened, not on its text".to_owned();
            return invalid(message, "Use `config`, `input`, `transient` or `broken`.");
        }
        if pattern.chars().count() > MAX_PATTERN_LENGTH {
            let message =
                format!("The pattern is longer than the limit of {MAX_PATTERN_LENGTH} characters");
            return invalid(message, "Split it into several rules.");
        }
        match RegexBuilder::new(pattern)
            .case_insensitive(true)
            .size_limit(MAX_COMPILED_BYTES)
            .build()
        {
            Ok(pattern) if pattern.is_match("") => invalid(
                "The pattern matches empty text, so it would match every error".to_owned(),
                "Add words that the error must contain.",
            ),
            Ok(pattern) => Ok(Self { name: name.to_owned(), pattern, category }),
            Err(regex::Error::Syntax(explanation)) => {
                let cause =
                    explanation.lines().last().unwrap_or_default().trim_start_matches("error: ");
                invalid(
                    format!("The pattern is not a valid regular expression: {cause}"),
                    "Put `\\` before punctuation that is meant literally, and use no look-around or backreference.",
                )
            }
            Err(_) => invalid(
                "The pattern is too large once compiled".to_owned(),
                "Use `+` or `*` in place of large counts such as `{500}`.",
            ),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn pattern(&self) -> &str {
        self.pattern.as_str()
    }

    pub fn category(&self) -> Category {
        self.category
    }

    pub fn matches(&self, message: &str) -> bool {
        wording::ends(message).iter().any(|part| self.pattern.is_match(part))
    }
}

/// The first rule that matches decides. The default has none.
#[derive(Clone, Debug, Default)]
pub struct Rules(Vec<OperatorRule>);

impl Rules {
    pub const fn new(rules: Vec<OperatorRule>) -> Self {
        Self(rules)
    }

    pub(crate) fn overrule(&self, failure: &Failure) -> Option<Classification> {
        if failure.is_from_checker() { None } else { self.decide(&failure.message) }
    }

    pub(crate) fn decide(&self, message: &str) -> Option<Classification> {
        let rule = self.0.iter().find(|rule| rule.matches(message))?;
        Some(match rule.category {
            Category::Broken => Classification::crash(&rule.name),
            category => Classification::new(category, &rule.name),
        })
    }
}
