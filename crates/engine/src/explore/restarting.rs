//! Further connections to a connector that has opened once.

use toolvouch_core::model::outcome::CallFailure;
use toolvouch_core::model::step::Step;
use toolvouch_mcp::ConnectionLog;

use crate::executor::{Backend, Executor};
use crate::javascript::JavaScript;
use crate::record::Record;
use crate::{Job, opening};

/// Why a further connection did not open.
pub struct NotOpened {
    /// A revision had been agreed by then.
    pub has_agreed: bool,
    pub message: String,
}

/// Its steps and findings go nowhere, since the first connection has shown them.
pub async fn open_again<'a>(
    record: &Record<'a>,
    job: &'a Job,
    javascript: &'a JavaScript,
) -> Result<Executor<'a>, NotOpened> {
    let mut again = Record::new(job, record.redactor, ConnectionLog::default());
    again.connection_log = record.connection_log.clone();
    let opened =
        opening::open(&mut again, job.resolve(record.redactor), javascript, |_: Step| {}).await;
    match opened {
        Some(executor) if executor.catalog.is_complete() => return Ok(executor),
        Some(executor) => executor.close().await,
        None => {}
    }
    let message = again
        .outcome_of_opening(Default::default())
        .answer
        .err()
        .map(|stop: CallFailure| stop.message);
    Err(NotOpened {
        has_agreed: again.identity.protocol_version.is_some(),
        message: message.unwrap_or_default(),
    })
}

/// JavaScript has a new process for each call anyway.
pub async fn restart<'a>(
    record: &Record<'a>,
    executor: &mut Executor<'a>,
) -> Result<(), NotOpened> {
    if let Backend::Server(server) = &executor.backend {
        // First, since it may hold a lock or a port that its successor needs.
        server.client.disconnect().await;
        *executor = open_again(record, record.job, executor.javascript).await?;
    }
    Ok(())
}
