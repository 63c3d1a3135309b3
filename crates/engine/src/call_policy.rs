//! Which tools may be called when nobody has asked for that very call. A fixture is consent for `check` and for
//! `monitor` only.

use serde_json::Value;
use toolvouch_core::model::{catalog, read_only};
use toolvouch_core::suite::Fixture;

use crate::executor::{Backend, Executor};

/// Why a tool may change something, unless it is known not to.
pub fn may_write(executor: &Executor<'_>, tool: &Value) -> Option<String> {
    match (&executor.backend, read_only::doubt(tool)) {
        (Backend::Server(_), Some(doubt)) => {
            Some(format!("It is marked `readOnlyHint`, but {doubt}"))
        }
        (Backend::Server(_), None) => (!catalog::is_marked_read_only(tool))
            .then(|| "It is not marked `readOnlyHint`".to_owned()),
        (Backend::Code(_) | Backend::Npm(_), _) => (!executor.job.connector.is_read_only)
            .then(|| "Its connector does not have `read_only: true`".to_owned()),
    }
}

/// Whether a fixture seems to read what an earlier one writes, since it repeats one of that one's texts. Called
/// alone, it may then be refused with good reason.
pub fn reads_what_is_written(
    executor: &Executor<'_>,
    fixture: &Fixture,
    earlier: &[Fixture],
) -> bool {
    let writes = |other: &Fixture| {
        let tool = executor.catalog.tools.get(&other.target.name);
        other.target != fixture.target
            && tool.is_some_and(|tool| may_write(executor, tool).is_some())
    };
    let is_repeated =
        |value: &Value| value.is_string() && fixture.args.values().any(|own| own == value);
    earlier
        .iter()
        .any(|other| other.is_known_good && other.args.values().any(is_repeated) && writes(other))
}
