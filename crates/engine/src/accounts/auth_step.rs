//! The `auth` step of a connector that has a test account.

use std::sync::Arc;

use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_mcp::oauth::Authenticator;

use crate::recorder::Recorder;
use crate::settings::account;
use crate::setup_error::SetupError;

/// Signing in happened while connecting, and its time is no part of `reachable`.
pub fn conclude_connecting(recorder: &mut Recorder) {
    conclude(recorder);
    if let Some((reachable, auth)) = recorder.get(Step::Reachable).zip(recorder.get(Step::Auth)) {
        let duration_ms = reachable.duration_ms.saturating_sub(auth.duration_ms);
        recorder.set(StepReport { duration_ms, ..reachable.clone() });
    }
}

/// Brings the step up to date: a token may be renewed, or refused, at any request.
pub fn conclude(recorder: &mut Recorder) {
    let Some((authenticator, earlier)) =
        recorder.authenticator.clone().zip(recorder.get(Step::Auth))
    else {
        return;
    };
    let exchanges = [earlier.exchanges.clone(), authenticator.web.take_exchanges()].concat();
    let report = match authenticator.failure() {
        Some(failure) => recorder.failure(Step::Auth, &failure),
        None if earlier.status.is_problem() => earlier.clone(),
        None => StepReport::new(
            Step::Auth,
            Status::Passed,
            format!("The server accepts {}", authenticator.describe()),
        ),
    };
    let duration_ms = exchanges.iter().map(|exchange| exchange.duration_ms).sum();
    recorder.set(StepReport { exchanges, duration_ms, ..report });
}

/// The connection's own. A connector with no tools has no connection, and gets a new one.
pub fn authenticator_of(recorder: &Recorder) -> Result<Option<Arc<Authenticator>>, SetupError> {
    match recorder.job.connector.source {
        Some(_) => Ok(recorder.authenticator.clone()),
        None => account::resolve(&recorder.job, None, None, &recorder.redactor),
    }
}
