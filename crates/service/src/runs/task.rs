//! What a run does with its connectors.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toolvouch_core::json;
use toolvouch_core::model::review::Directory;
use toolvouch_engine::CallPolicy;
use toolvouch_engine::tasks::{self, Task};
use toolvouch_store::runs as rows;

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunTask {
    #[default]
    Check,
    Lint,
    Probe,
    /// Compares with the lock file of the server's suite, or else with the accepted snapshot.
    Diff,
    /// Holds a connector against the requirements of a directory.
    Review,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ReviewOptions {
    pub directory: Directory,
    /// List the asks as test cases, but do not run them.
    #[serde(default)]
    pub no_asks: bool,
}

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ProbeOptions {
    /// Probe only these tools, for real, even if they are not known to be safe.
    pub tools: Vec<String>,
    /// Call every tool, for real, even those that may change something.
    pub allow_writes: bool,
    /// Never call these tools.
    pub skip_tools: Vec<String>,
    /// The same seed gives the same cases.
    pub seed: u32,
}

impl RunTask {
    pub(crate) fn of(run: &rows::Run) -> Self {
        run.task.as_deref().and_then(json::from_word).unwrap_or_default()
    }

    /// As the store has it.
    pub(crate) fn column(self) -> Option<String> {
        (self != Self::Check).then(|| json::word_for(self))
    }
}

impl ProbeOptions {
    pub(crate) fn of(run: &rows::Run) -> Self {
        run.task_options.as_deref().and_then(|text| json::read_own(text).ok()).unwrap_or_default()
    }

    pub(crate) fn may_write(&self) -> bool {
        self.allow_writes || !self.tools.is_empty()
    }
}

/// `None` if its stored options cannot be read. Defaults could call what it was told to leave alone.
pub(super) fn engine_task(run: &rows::Run) -> Option<Box<dyn Task>> {
    let options = run.task_options.as_deref();
    Some(match RunTask::of(run) {
        RunTask::Check => Box::new(tasks::check::Check::default()),
        RunTask::Lint => Box::new(tasks::lint::Lint),
        RunTask::Diff => Box::new(tasks::diff::Diff),
        RunTask::Review => {
            let ReviewOptions { directory, no_asks } = json::read_own(options?).ok()?;
            Box::new(tasks::review::Review { directory, no_asks })
        }
        RunTask::Probe => {
            let ProbeOptions { tools, allow_writes, skip_tools, seed } =
                json::read_own(options.unwrap_or("{}")).ok()?;
            let policy = CallPolicy { tools, allows_writes: allow_writes, skipped: skip_tools };
            Box::new(tasks::probe::Probe { policy, seed: seed.into() })
        }
    })
}
