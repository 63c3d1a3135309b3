//! Finds tools that a server lists only for a client with roots or sampling.

use std::sync::Arc;

use toolvouch_core::model::catalog::{Catalog, Target};
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::suite::DEFAULT_CONNECT_TIMEOUT;
use toolvouch_core::words;
use toolvouch_mcp::{Capability, Client, Endpoint, Options};

use super::settings::ServerSettings;
use crate::recorder::Recorder;

/// The capabilities with which the server would list all of `missing`. It is empty if there are
/// none.
async fn required_capabilities(
    recorder: &Recorder,
    endpoint: &Endpoint,
    missing: &[&Target],
) -> &'static [Capability] {
    if !lists_all(recorder, endpoint, missing, Capability::ALL).await {
        return &[];
    }
    for one in Capability::ALL.chunks(1) {
        if lists_all(recorder, endpoint, missing, one).await {
            return one;
        }
    }
    Capability::ALL
}

async fn lists_all(
    recorder: &Recorder,
    endpoint: &Endpoint,
    targets: &[&Target],
    extra_capabilities: &'static [Capability],
) -> bool {
    let job = recorder.job.clone();
    let connector = &job.connector;
    let timeout = connector.connect_timeout.unwrap_or(DEFAULT_CONNECT_TIMEOUT);
    let options = Options { extra_capabilities, ..Options::new(connector.protocol, timeout) };
    let Ok(client) = Client::connect(endpoint, options, &Arc::default()).await else {
        return false;
    };
    let listing = client.list(connector.timeout).await;
    client.close().await;
    listing.failure.is_none()
        && targets.iter().all(|target| listing.catalog.list_lacking(target).is_none())
}

/// A fixture's tool may be missing only because this client does not offer a capability, which is
/// not a failure of the server.
pub async fn report_hidden_tools(
    recorder: &mut Recorder,
    settings: &ServerSettings,
    catalog: &Catalog,
) {
    let job = recorder.job.clone();
    let connector = &job.connector;
    let fixtures = connector.fixtures.active().filter(|fixture| fixture.must_be_listed());
    let targets = fixtures.map(|fixture| &fixture.request.target);
    let missing: Vec<_> = targets.filter(|target| catalog.list_lacking(target).is_some()).collect();
    if missing.is_empty()
        || recorder.get(Step::ToolsList).is_none_or(|step| step.status != Status::Passed)
    {
        return;
    }
    let required = required_capabilities(recorder, &settings.endpoint, &missing).await;
    let declared = settings.options(connector).extra_capabilities;
    let required: Vec<_> =
        required.iter().filter(|capability| !declared.contains(capability)).collect();
    if required.is_empty() {
        return;
    }
    let names = words::names(missing.iter().map(|target| target.name.as_str()));
    let needed: Vec<_> = required.iter().map(|capability| capability.name()).collect();
    let message = format!(
        "The server lists {names} only for a client with {}, which this suite does not use",
        words::and(&needed)
    );
    let fix = required.iter().map(|capability| capability.fix()).collect::<Vec<_>>().join(" ");
    recorder.set(StepReport::new(Step::ToolsList, Status::CouldNotRun, message).with_fix(fix));
}
