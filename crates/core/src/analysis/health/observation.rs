//! One load or execution, as an input to a tool's health. It contains only redacted text, so it can
//! be stored.

use serde::{Deserialize, Serialize};

use crate::analysis::classify::{self, Category, Failure, Rules};
use crate::model::outcome::{Arguments, Outcome, Stage};
use crate::redact::Redactor;

const MESSAGE_CHARACTERS: usize = 2_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Observation {
    pub stage: Stage,
    /// `None` for a success.
    pub error: Option<ObservedError>,
    /// The built-in classification, if an operator's rule replaced it. It applies again when that
    /// rule is deleted, because the original facts are no longer available.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    overruled: Option<(Category, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct ObservedError {
    pub message: String,
    pub category: Category,
    pub rule: String,
}

impl Observation {
    pub fn success(stage: Stage) -> Self {
        Self { stage, error: None, overruled: None }
    }

    pub fn failure(failure: &Failure, rules: &Rules, redactor: &Redactor) -> Self {
        let built_in = classify::failure(failure, &Rules::default());
        let (found, overruled) = match rules.overrule(failure) {
            Some(found) => (found, Some((built_in.category, built_in.rule))),
            None => (built_in, None),
        };
        let message = redactor.excerpt(&failure.message, MESSAGE_CHARACTERS);
        let error = ObservedError { message, category: found.category, rule: found.rule };
        Self { stage: failure.stage, error: Some(error), overruled }
    }

    /// `None` where the tool never ran, since its arguments were rejected.
    pub fn of(outcome: &Outcome, rules: &Rules, redactor: &Redactor) -> Option<Self> {
        (outcome.arguments != Arguments::Rejected).then(|| match Failure::of(outcome) {
            Some(failure) => Self::failure(&failure, rules, redactor),
            None => Self::success(outcome.stage),
        })
    }

    /// The same under other rules of the operator's. They see the message as it is stored: redacted
    /// and cut.
    pub fn reclassified(&self, rules: &Rules) -> Self {
        let Some(error) = self.error.as_ref().filter(|error| error.category != Category::Checker)
        else {
            return self.clone();
        };
        let built_in =
            self.overruled.clone().unwrap_or_else(|| (error.category, error.rule.clone()));
        let ((category, rule), overruled) = match rules.decide(&error.message) {
            Some(found) => ((found.category, found.rule), Some(built_in)),
            None => (built_in, None),
        };
        let error = ObservedError { message: error.message.clone(), category, rule };
        Self { stage: self.stage, error: Some(error), overruled }
    }
}
