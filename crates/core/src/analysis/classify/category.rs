//! The category of an error, and the rule that decided it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The rule that is named when no other applies.
pub const UNRECOGNISED: &str = "unrecognised";
const UNKNOWN_TOOL: &str = "unknown-tool";
pub(crate) const KNOWN_GOOD_REFUSED: &str = "known-good-refused";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    /// It works, but needs a key, a setting, a permission or credit.
    Config,
    /// It rightly refused its arguments.
    Input,
    /// There is a sign that it will pass.
    Transient,
    /// A bug or a lost dependency, and anything unrecognised.
    Broken,
    /// Our own fault. It is known from where it arose, never from text.
    Checker,
}

impl Category {
    pub fn name(self) -> &'static str {
        match self {
            Self::Config => "config",
            Self::Input => "input",
            Self::Transient => "transient",
            Self::Broken => "broken",
            Self::Checker => "checker",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Classification {
    pub category: Category,
    /// The id of the rule that decided, or the name of the operator's rule.
    pub rule: String,
    /// The tool's own code is known to have failed, as opposed to something that it depends on.
    pub is_crash: bool,
}

impl Classification {
    pub(crate) fn new(category: Category, rule: &str) -> Self {
        Self { category, rule: rule.to_owned(), is_crash: false }
    }

    pub(crate) fn crash(rule: &str) -> Self {
        Self { is_crash: true, ..Self::new(Category::Broken, rule) }
    }

    /// False where `broken` is only the default.
    pub fn is_recognised(&self) -> bool {
        self.rule != UNRECOGNISED
    }

    pub fn is_unknown_tool(&self) -> bool {
        self.rule == UNKNOWN_TOOL
    }

    pub fn is_known_good_refused(&self) -> bool {
        self.rule == KNOWN_GOOD_REFUSED
    }
}
