//! `toolvouch list`.

use std::sync::Arc;

use toolvouch_core::model::verdict::Verdict;
use toolvouch_core::redact::Redactor;
use toolvouch_engine::{Context, InteractiveSession, Job};
use toolvouch_report::{reply, terminal};

use crate::cli::List;
use crate::error::Error;
use crate::targets::Loader;
use crate::{output, variables};

pub async fn run(arguments: &List) -> Result<u8, Error> {
    let aim = Loader::new(&arguments.connection)?
        .aim(arguments.target.as_deref(), arguments.suite.as_deref())?;
    if aim.jobs.is_empty() || arguments.json && aim.jobs.len() > 1 {
        return Err(aim.not_one_connector());
    }
    let mut worst = None;
    for (position, job) in aim.jobs.iter().enumerate() {
        output::print(if position > 0 { "\n" } else { "" })?;
        worst = worst.max(list(job, arguments.json).await?);
    }
    Ok(worst.map_or(0, Verdict::exit_code))
}

/// Returns the verdict if the lists could not be had whole.
async fn list(job: &Job, as_json: bool) -> Result<Option<Verdict>, Error> {
    let redactor = Arc::<Redactor>::default();
    let javascript = variables::javascript()?;
    let session = match InteractiveSession::open(
        Context::new(job.clone(), &redactor, &javascript),
        None,
        drop,
    )
    .await
    {
        Ok(session) => session,
        Err(report) => {
            output::note_untrusted(&terminal::not_opened(&report));
            return Ok(Some(report.verdict()));
        }
    };
    let described = session.describe();
    let failure = session.listing_failure();
    let findings = session.close().await;
    if as_json {
        output::print_json(&*described)?
    } else {
        output::print_untrusted(&reply::catalog(&described))?
    }
    output::note_untrusted(&terminal::findings(&findings));
    Ok(failure.map(|step| {
        output::note_untrusted(&terminal::failed_step(&step));
        Verdict::Failed
    }))
}
