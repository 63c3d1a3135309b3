//! `smoke_call` for a connector with no fixtures.

use serde_json::Map;
use toolvouch_core::json;
use toolvouch_core::model::catalog;
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::suite::{CallRequest, Fixture};

use super::attempt::Attempt;
use super::conclusion::blame;
use super::tally::Tally;
use crate::recorder::Recorder;
use crate::session::policy::CallPolicy;
use crate::session::{Purpose, Session};

/// Calls one read-only tool that needs no arguments.
pub async fn call(recorder: &mut Recorder, session: &Session) {
    let needs_nothing = |tool| {
        session
            .connector
            .declared_schema(tool)
            .is_some_and(|schema| json::items(&schema["required"]).is_empty())
    };
    let mut tools = session.catalog.tools.items.iter();
    let tool = tools
        .find(|tool| CallPolicy::default().permit(session, tool).is_ok() && needs_nothing(tool));
    let Some(name) = tool.map(catalog::name) else {
        let message = "No tool is marked `readOnlyHint` and needs no arguments, so none was called";
        return recorder.set(StepReport::new(Step::SmokeCall, Status::NotApplicable, message));
    };
    let fixture = Fixture::new(CallRequest::tool(name, Map::new()));
    let attempt = Attempt::call(session, &fixture, Purpose::Normal).await;
    let check = Tally::new(recorder, Step::SmokeCall).judge(session, &fixture, attempt, "").check;
    let mut report = StepReport::new(Step::SmokeCall, check.status, format!("`{name}` answers"));
    if check.status == Status::NotApplicable {
        report.message = format!("`{name}` needs an argument, so it returned no result");
    } else if check.status != Status::Passed {
        report = StepReport { stderr: recorder.stderr(), ..blame(Step::SmokeCall, &check) };
    }
    recorder.conclude(StepReport { duration_ms: check.duration_ms, checks: vec![check], ..report });
}
