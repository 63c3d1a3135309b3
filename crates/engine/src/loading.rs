//! `reachable`, `auth` and `tools_list` for JavaScript: a tool's source is valid, or a package can be imported.

use std::time::Instant;

use toolvouch_core::model::catalog::Catalog;
use toolvouch_core::model::execution::GuestError;
use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_core::model::outcome::Cause;
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::model::validation::{Remark, Validation};
use toolvouch_core::words;

use crate::Opening;
use crate::javascript::{CodeTool, JavaScript, NpmSettings, NpmTools, internal_failure};
use crate::record::Record;

pub async fn load(
    record: &mut Record<'_>,
    tool: &CodeTool,
    javascript: &JavaScript,
) -> Option<Catalog> {
    let started = Instant::now();
    record.identity.transport = Some("sandbox".to_owned());
    let validation = javascript.validate(&tool.code).await;
    let reachable = match &validation {
        Ok(validation) => judge(validation),
        Err(error) => record.failure(Step::Reachable, &internal_failure(error)),
    };
    record.set(reachable.taking(started.elapsed()));
    let validation = validation.ok().filter(|validation| validation.valid)?;

    let name = &record.connector.name;
    record.set(StepReport::new(
        Step::Auth,
        Status::NotApplicable,
        "A JavaScript tool has no sign-in",
    ));
    record.set(StepReport::new(Step::ToolsList, Status::Passed, format!("1 tool, `{name}`")));
    record.file(Step::ToolsList, validation.warnings.into_iter().filter_map(observation).collect());
    Some(tool.catalog(name))
}

pub async fn import(
    record: &mut Record<'_>,
    settings: NpmSettings,
    javascript: &JavaScript,
) -> Option<NpmTools> {
    let started = Instant::now();
    record.identity.transport = Some("deno".to_owned());
    let loaded = NpmTools::load(settings, javascript).await.and_then(|tools| {
        let manifest = tools.package.manifest();
        record.identity.server =
            Some(record.redactor.excerpt(&format!("{} {}", manifest.name, manifest.version), 300));
        record.package = record
            .job
            .sink
            .as_ref()
            .map(|_| Opening::of_package(&tools, &record.job.rules, record.redactor));
        tools.import_failure().map_or(Ok(tools), Err)
    });
    let tools = match loaded {
        Ok(tools) => tools,
        Err(no_answer) => {
            let step =
                if no_answer.cause == Cause::Checker { Step::Config } else { Step::Reachable };
            record.set(record.failure(step, &no_answer).taking(started.elapsed()));
            record.stop = Some(no_answer);
            return None;
        }
    };
    record.set(
        StepReport::new(Step::Reachable, Status::Passed, "The package installs and imports")
            .taking(started.elapsed()),
    );
    record.set(StepReport::new(Step::Auth, Status::NotApplicable, "An npm package has no sign-in"));
    // A factory that throws is for its calls to show: it may only want a key.
    let absent =
        tools.description.tools.iter().find_map(|tool| NpmTools::failure_of(tool)?.answer.err());
    record.set(match absent {
        Some(no_answer) => record.failure(Step::ToolsList, &no_answer),
        None => StepReport::new(
            Step::ToolsList,
            Status::Passed,
            words::count(tools.description.tools.len(), "tool"),
        ),
    });
    Some(tools)
}

fn judge(validation: &Validation) -> StepReport {
    let Some(first) = validation.errors.first().cloned().map(GuestError::from) else {
        return StepReport::new(
            Step::Reachable,
            Status::Passed,
            "The code is valid, and defines `execute`",
        );
    };
    let advice = validation.suggestions.first().map_or("Correct the code.", String::as_str);
    StepReport::new(
        Step::Reachable,
        Status::Failed,
        format!("{}{}: {}", first.kind, first.place(), first.message),
    )
    .with_fix(format!("{advice} `toolvouch validate FILE` shows every error."))
}

fn observation(warning: Remark) -> Option<Violation> {
    let rule = match warning.kind.as_str() {
        Remark::HARD_CODED_KEY => Rule::HARD_CODED_KEY,
        Remark::LOGGED_SECRET => Rule::LOGGED_SECRET,
        Remark::UNDEFINED_NAME => Rule::UNDEFINED_NAME,
        _ => return None,
    };
    let warning = GuestError::from(warning);
    Some(Violation::new(rule, format!("In the code{}: {}", warning.place(), warning.message)))
}
