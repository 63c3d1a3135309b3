//! The `auth` step of a connector that has a test account.

use std::sync::Arc;

use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_mcp::oauth::Authenticator;

use crate::SetupError;
use crate::record::Record;
use crate::settings::account;

/// Signing in happened while connecting, and its time is no part of `reachable`.
pub fn conclude_connecting(record: &mut Record<'_>) {
    conclude(record);
    if let Some((reachable, auth)) = record.get(Step::Reachable).zip(record.get(Step::Auth)) {
        let duration_ms = reachable.duration_ms.saturating_sub(auth.duration_ms);
        record.set(StepReport { duration_ms, ..reachable.clone() });
    }
}

/// Brings the step up to date: a token may be renewed, or refused, at any request.
pub fn conclude(record: &mut Record<'_>) {
    let Some((authenticator, earlier)) = record.authenticator.clone().zip(record.get(Step::Auth))
    else {
        return;
    };
    let exchanges = [earlier.exchanges.clone(), authenticator.web.take_exchanges()].concat();
    let report = match authenticator.failure() {
        Some(failure) => record.failure(Step::Auth, &failure),
        None if earlier.status.is_problem() => earlier.clone(),
        None => StepReport::new(
            Step::Auth,
            Status::Passed,
            format!("The server accepts {}", authenticator.describe()),
        ),
    };
    let duration_ms = exchanges.iter().map(|exchange| exchange.duration_ms).sum();
    record.set(StepReport { exchanges, duration_ms, ..report });
}

/// The connection's own. A connector with no tools has no connection, and gets a new one.
pub fn authenticator_of(record: &Record<'_>) -> Result<Option<Arc<Authenticator>>, SetupError> {
    match record.connector.source {
        Some(_) => Ok(record.authenticator.clone()),
        None => account::resolve(record.job, None, None, record.redactor),
    }
}
