//! `reachable`, `auth` and `tools_list` for a JavaScript tool: its source is valid, and it is its own list.

use std::time::Instant;

use toolvouch_core::catalog::Catalog;
use toolvouch_core::execution::GuestError;
use toolvouch_core::finding::{Observation, Rule};
use toolvouch_core::run::StepReport;
use toolvouch_core::validation::{Remark, Validation};
use toolvouch_core::verdict::{Status, Step};

use crate::javascript::{CodeTool, JavaScript, our_fault};
use crate::record::Record;

pub async fn load(record: &mut Record<'_>, tool: &CodeTool, javascript: &JavaScript) -> Option<Catalog> {
    let started = Instant::now();
    record.identity.transport = Some("sandbox".to_owned());
    let validation = javascript.validate(&tool.code).await;
    let reachable = match &validation {
        Ok(validation) => judge(validation),
        Err(error) => record.failure(Step::Reachable, &our_fault(error)),
    };
    record.set(reachable.taking(started.elapsed()));
    let validation = validation.ok().filter(|validation| validation.valid)?;

    let name = &record.connector.name;
    record.set(StepReport::new(Step::Auth, Status::NotApplicable, "A JavaScript tool has no sign-in"));
    record.set(StepReport::new(Step::ToolsList, Status::Passed, format!("1 tool, `{name}`")));
    record.file(Step::ToolsList, validation.warnings.into_iter().filter_map(observation).collect());
    Some(tool.catalog(name))
}

fn judge(validation: &Validation) -> StepReport {
    let Some(first) = validation.errors.first().cloned().map(GuestError::from) else {
        return StepReport::new(Step::Reachable, Status::Passed, "The code is valid, and defines `execute`");
    };
    let advice = validation.suggestions.first().map_or("Correct the code.", String::as_str);
    StepReport::new(
        Step::Reachable,
        Status::Failed,
        format!("{}{}: {}", first.kind, first.place(), first.message),
    )
    .with_fix(format!("{advice} `toolvouch validate FILE` shows every error."))
}

fn observation(warning: Remark) -> Option<Observation> {
    let rule = match warning.kind.as_str() {
        Remark::HARD_CODED_KEY => Rule::HARD_CODED_KEY,
        Remark::LOGGED_SECRET => Rule::LOGGED_SECRET,
        Remark::UNDEFINED_NAME => Rule::UNDEFINED_NAME,
        _ => return None,
    };
    let warning = GuestError::from(warning);
    Some(Observation::new(rule, format!("In the code{}: {}", warning.place(), warning.message)))
}
