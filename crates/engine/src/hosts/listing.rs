//! Connects and lists once, with a host's revision and capabilities.

use std::time::Duration;

use toolvouch_core::analysis::hosts::{HostListing, Listed};
use toolvouch_core::model::finding::{Finding, Severity};
use toolvouch_core::model::host_profile::HostClient;
use toolvouch_core::model::revision::Revision;
use toolvouch_core::model::step::{Status, Step};

use crate::context::Context;
use crate::job::Job;
use crate::recorder::Recorder;
use crate::session::{Session, setup};

pub async fn list_as(first: &Recorder, host: &HostClient) -> HostListing {
    let own = || Job { sink: None, ..first.job.as_identity(None) };
    let mut job = Job { host: Some(host.clone()), ..own() };
    let agreed = first.identity.protocol_version.as_deref().and_then(Revision::parse);
    job.connector.protocol =
        agreed.filter(|agreed| agreed.is_stateless() && host.revisions.contains(agreed));
    job.connector.offers_sampling = false;
    let roots = job.connector.roots.take().unwrap_or_default();
    job.connector.roots = host.capabilities.get("roots").map(|_| roots);
    let listing = list(first, job).await;
    // A server that now refuses every client says nothing about this one.
    if matches!(listing, HostListing::Refused(_))
        && !matches!(list(first, own()).await, HostListing::Listed(_))
    {
        return HostListing::NotTried("The server took no further connection".to_owned());
    }
    listing
}

async fn list(first: &Recorder, job: Job) -> HostListing {
    let context = Context::new(job, &first.redactor, &first.javascript);
    let resolved = setup::resolve(&context.job, &context.redactor);
    // What an earlier connection left in the shared log is not about this one.
    first.connection_log.take_observations();
    let mut recorder = first.for_reconnecting(context);
    if let Some(session) = Session::open(&mut recorder, resolved).await {
        let instructions = session.connector.mcp_client().map(|client| client.instructions());
        let startup = recorder.get(Step::Reachable).map_or(0, |step| step.duration_ms);
        let is_new = |finding: &Finding| {
            finding.severity == Severity::Error
                && first.findings().iter().all(|known| known.rule != finding.rule)
        };
        let listed = Listed {
            errors: recorder.findings().iter().filter(|finding| is_new(finding)).cloned().collect(),
            catalog: session.catalog.clone(),
            instructions: instructions.and_then(|text| text.as_str()).unwrap_or_default().into(),
            startup: Duration::from_millis(startup),
        };
        session.close().await;
        if listed.catalog.is_complete() {
            return HostListing::Listed(listed.into());
        }
    }
    let may_pass = recorder.open_failure.as_ref().is_some_and(|one| one.is_worth_retrying());
    match recorder.first_problem() {
        Some(step) if step.status == Status::Failed && step.step != Step::Auth && !may_pass => {
            HostListing::Refused(step.message.trim_end_matches('.').to_owned())
        }
        Some(step) => HostListing::NotTried(step.message.clone()),
        None => HostListing::NotTried("The connection was closed".to_owned()),
    }
}
