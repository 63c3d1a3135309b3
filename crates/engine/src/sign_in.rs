//! Looks at the sign-in of an HTTP server, which needs no account.

use std::sync::Arc;

use toolvouch_core::model::sign_in::SignInDiscovery;
use toolvouch_core::model::step::{Status, Step};
use toolvouch_mcp::oauth::ProviderClient;
use toolvouch_mcp::{Client, EdgeReport, HttpTarget, SignInReview};
use toolvouch_net::Guard;

use crate::recorder::Recorder;

pub async fn review(recorder: &Recorder, client: Option<&Client>, report: &mut EdgeReport) {
    let Some((target, web)) = connect(recorder).await else { return };
    Box::pin(SignInReview { client, ..reviewer(recorder, target, &web) }.run(report)).await;
}

pub async fn discover(recorder: &Recorder) -> SignInDiscovery {
    if recorder.get(Step::Reachable).is_none_or(|step| step.status != Status::Passed) {
        let obstacle = Some("The server did not answer".to_owned());
        return SignInDiscovery { obstacle, ..SignInDiscovery::default() };
    }
    let Some((target, web)) = connect(recorder).await else { return SignInDiscovery::default() };
    let reviewer = reviewer(recorder, target, &web);
    // A server that has answered a call with no credentials needs none.
    if !reviewer.is_protected && !recorder.observed.calls.is_empty() {
        return SignInDiscovery::default();
    }
    let found = Box::pin(reviewer.discover()).await;
    if found.is_unconfirmed && !found.has_oauth() { SignInDiscovery::default() } else { found }
}

async fn connect(recorder: &Recorder) -> Option<(&HttpTarget, ProviderClient)> {
    let (target, roots) = recorder.http_server.as_ref()?;
    // The server chooses where the metadata is, and a public one must not choose a private address.
    let guard = Guard::new(recorder.job.opened.clone());
    let is_guarded =
        recorder.job.is_url_guarded || Guard::new(Vec::new()).judge(&target.url).await.is_ok();
    let guard = is_guarded.then(|| Arc::new(guard));
    Some((target, ProviderClient::new(guard, roots.clone(), recorder.redactor.clone())))
}

fn reviewer<'a>(
    recorder: &'a Recorder,
    target: &'a HttpTarget,
    web: &'a ProviderClient,
) -> SignInReview<'a> {
    let is_protected =
        recorder.get(Step::Auth).is_some_and(|auth| auth.status != Status::NotApplicable);
    SignInReview { target, log: &recorder.connection_log, web, client: None, is_protected }
}
