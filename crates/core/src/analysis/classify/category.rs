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
    /// The tool works, but needs a key, a setting, a permission or credit.
    Config,
    /// The tool correctly refused its arguments.
    Input,
    /// The error is likely to go away without a change.
    Transient,
    /// A bug, a missing dependency, or any unrecognised error.
    Broken,
    /// An error in toolvouch itself. It is identified by where it happened, never by its text.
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

    /// Whether the loser of a race may be refused so. Tools have many words for that, so an
    /// unrecognised error counts.
    pub fn may_be_a_lost_race(&self) -> bool {
        const BUSY: [&str; 4] = ["contention", "try-again", "rate-limit", "rate-limit-window"];
        self.category == Category::Input
            || self.is_known_good_refused()
            || !self.is_recognised()
            || BUSY.contains(&&*self.rule)
    }

    /// Whether the tool may have refused because its subject is gone, and not because the call is
    /// badly formed.
    pub fn may_be_gone(&self) -> bool {
        const BADLY_FORMED: [&str; 4] =
            ["arguments-model", "schema-violation", "missing-argument", "bad-format"];
        self.category == Category::Input && !BADLY_FORMED.contains(&&*self.rule)
    }

    pub fn is_known_good_refused(&self) -> bool {
        self.rule == KNOWN_GOOD_REFUSED
    }
}
