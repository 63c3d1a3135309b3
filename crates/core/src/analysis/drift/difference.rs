//! One difference between two snapshots, and how much it matters.

use Level::{Breaking, Compatible, Notable};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::finding::{Rule, Violation};
use crate::{json, words};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "DifferenceLevel")]
pub enum Level {
    Compatible,
    /// The change affects what a model does, or its effect is unknown.
    Notable,
    Breaking,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Difference {
    pub level: Level,
    /// A JSON pointer into the snapshot.
    pub pointer: String,
    pub message: String,
    /// The old text of a description or a default. `after` is the new text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
}

impl Difference {
    pub(crate) fn new(
        level: Level,
        pointer: impl Into<String>,
        message: impl Into<String>,
    ) -> Self {
        Self { level, pointer: pointer.into(), message: message.into(), before: None, after: None }
    }

    pub(crate) fn of_text(
        place: String,
        what: &str,
        before: Option<&Value>,
        after: Option<&Value>,
    ) -> Self {
        let before = before.map(json::to_text);
        let after = after.map(json::to_text);
        Self { before, after, ..Self::new(Notable, place, format!("has a different {what}")) }
    }

    pub fn observation(&self) -> Option<Violation> {
        let rule = match self.level {
            Breaking => Rule::BREAKING_CHANGE,
            Notable => Rule::NOTABLE_CHANGE,
            Compatible => return None,
        };
        Some(Violation {
            quote: self.after.clone(),
            ..Violation::new(rule, &self.message).at(&self.pointer)
        })
    }
}

/// Such as `1 breaking and 2 notable changes`.
pub fn tally<'a>(differences: impl Iterator<Item = &'a Difference> + Clone) -> String {
    let counted = [Breaking, Notable, Compatible].into_iter().filter_map(|level| {
        let count = differences.clone().filter(|difference| difference.level == level).count();
        (count > 0).then(|| format!("{count} {}", json::word_for(level)))
    });
    let counted: Vec<_> = counted.collect();
    match differences.count() {
        0 => "No change".to_owned(),
        total => {
            let plural = if total == 1 { "" } else { "s" };
            format!(
                "{} change{plural}",
                words::and(&counted.iter().map(String::as_str).collect::<Vec<_>>())
            )
        }
    }
}
