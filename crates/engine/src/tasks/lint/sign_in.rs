//! Reviews the sign-in of an HTTP server, which needs no account.

use std::sync::Arc;

use toolvouch_core::model::step::{Status, Step};
use toolvouch_mcp::oauth::ProviderClient;
use toolvouch_mcp::{Client, EdgeReport, SignInReview};
use toolvouch_net::Guard;

use crate::recorder::Recorder;

pub(super) async fn review(recorder: &Recorder, client: Option<&Client>, report: &mut EdgeReport) {
    let Some((target, roots)) = &recorder.http_server else { return };
    // The server chooses where the metadata is, and a public one must not choose a private address.
    let guard = Guard::new(recorder.job.opened.clone());
    let is_guarded =
        recorder.job.is_url_guarded || Guard::new(Vec::new()).judge(&target.url).await.is_ok();
    let guard = is_guarded.then(|| Arc::new(guard));
    let web = ProviderClient::new(guard, roots.clone(), recorder.redactor.clone());
    let is_protected =
        recorder.get(Step::Auth).is_some_and(|auth| auth.status != Status::NotApplicable);
    let review =
        SignInReview { target, log: &recorder.connection_log, web: &web, client, is_protected };
    Box::pin(review.run(report)).await;
}
