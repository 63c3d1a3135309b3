//! Opens a JavaScript tool, which means validating its source.

use std::time::Instant;

use futures_util::future::BoxFuture;
use serde_json::json;
use toolvouch_core::analysis::health::Listed;
use toolvouch_core::model::catalog::{Catalog, List};
use toolvouch_core::model::execution::GuestError;
use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::model::validation::{Remark, Validation};

use super::connection::CodeConnector;
use crate::connector::traits::{ConnectorSettings, Opened};
use crate::context::Context;
use crate::javascript::internal_failure;
use crate::javascript::tool::CodeTool;
use crate::recorder::Recorder;
use crate::sink::Opening;

impl ConnectorSettings for CodeTool {
    fn open(self: Box<Self>, recorder: &mut Recorder) -> BoxFuture<'_, Option<Opened>> {
        Box::pin(open(*self, recorder))
    }
}

async fn open(tool: CodeTool, recorder: &mut Recorder) -> Option<Opened> {
    let context = Context::clone(recorder);
    let name = &context.job.connector.name;
    let started = Instant::now();
    recorder.identity.transport = Some("sandbox".to_owned());
    let validation = context.javascript.validate(&tool.code).await;
    let reachable = match &validation {
        Ok(validation) => judge(validation),
        Err(error) => recorder.failure(Step::Reachable, &internal_failure(error)),
    };
    recorder.set(reachable.taking(started.elapsed()));
    let Some(validation) = validation.ok().filter(|validation| validation.valid) else {
        recorder.opening =
            Some(Opening { tools: vec![Listed::named(name)], ..Opening::named(name) });
        return None;
    };

    recorder.set(StepReport::new(
        Step::Auth,
        Status::NotApplicable,
        "A JavaScript tool has no sign-in",
    ));
    recorder.set(StepReport::new(Step::ToolsList, Status::Passed, format!("1 tool, `{name}`")));
    recorder.file(Step::ToolsList, validation.warnings.into_iter().filter_map(violation).collect());
    let catalog = catalog_of(&tool, name);
    Some(Opened { connector: Box::new(CodeConnector { tool, context }), catalog })
}

fn catalog_of(tool: &CodeTool, name: &str) -> Catalog {
    let schema =
        tool.parameters.as_ref().map_or(json!({ "type": "object" }), |(schema, _)| schema.clone());
    let mut definition = json!({ "name": name, "inputSchema": schema });
    if let Some(description) = &tool.description {
        definition["description"] = description.as_str().into();
    }
    Catalog { tools: List::new(vec![definition], false), ..Catalog::default() }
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
    // The error of a blocked feature ends with the same advice.
    let cause = first.message.trim_end_matches(advice).trim_end_matches(['.', ' ']);
    let advice = advice.trim_end_matches('.');
    StepReport::new(
        Step::Reachable,
        Status::Failed,
        format!("{}{}: {cause}", first.kind, first.place()),
    )
    .with_fix(format!("{advice}. `toolvouch validate FILE` shows every error."))
}

fn violation(warning: Remark) -> Option<Violation> {
    let rule = match warning.kind.as_str() {
        Remark::HARD_CODED_KEY => Rule::HARD_CODED_KEY,
        Remark::LOGGED_SECRET => Rule::LOGGED_SECRET,
        Remark::UNDEFINED_NAME => Rule::UNDEFINED_NAME,
        _ => return None,
    };
    let warning = GuestError::from(warning);
    Some(Violation::new(rule, format!("In the code{}: {}", warning.place(), warning.message)))
}
