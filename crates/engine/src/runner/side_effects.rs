//! Watches for what a step must cause besides its answer.

use std::time::Duration;

use serde_json::Value;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};
use toolvouch_core::judge::{self, CheckResult, UpstreamRequest};
use toolvouch_core::suite::Fixture;

use super::attempt::Attempt;
use crate::context::Context;
use crate::session::Session;

/// Makes the call, and adds the results of `expect_notifications`.
pub async fn with_notifications(
    session: &Session,
    fixture: &Fixture,
    call: impl Future<Output = Attempt>,
) -> Attempt {
    let Some((expected, client)) =
        fixture.expect_notifications.as_ref().zip(session.connector.mcp_client())
    else {
        return call.await;
    };
    let is_done = |attempt: &Attempt, seen: &[Value]| {
        !judge::is_as_declared(fixture, &attempt.outcome, &session.job.rules)
            || judge::check_notifications(expected, seen).iter().all(Result::is_ok)
    };
    match Box::pin(client.watch(expected, session.timeout_of(&fixture.request), call, is_done))
        .await
    {
        Ok((mut attempt, seen)) => {
            attempt.results.extend(judge::check_notifications(expected, &seen));
            attempt
        }
        Err(error) => Attempt::failed(error.into()),
    }
}

/// What the upstreams of a fixture's `expect_requests` get, from the time that this is made.
pub struct RequestWatch(Vec<watch::Receiver<Vec<UpstreamRequest>>>);

impl RequestWatch {
    pub fn begin(context: &Context, fixture: &Fixture) -> Self {
        let servers = fixture
            .expect_requests
            .iter()
            .map(|expected| &context.environment.upstreams[&expected.upstream]);
        Self(servers.map(|server| server.watch()).collect())
    }

    /// Call it when the answer has come.
    pub async fn check(mut self, context: &Context, fixture: &Fixture) -> Vec<CheckResult> {
        let answered = Instant::now();
        for (expected, requests) in fixture.expect_requests.iter().zip(&mut self.0) {
            wait_for(requests, answered, expected.within, |all| {
                judge::counted(expected, all).len() >= expected.count
            })
            .await;
            wait_for(requests, answered, expected.watch_time, |all| {
                judge::counted(expected, all).len() > expected.count
            })
            .await;
        }
        let watched = fixture.expect_requests.iter().zip(&self.0);
        watched
            .map(|(expected, requests)| {
                judge::check_requests(fixture, expected, &requests.borrow(), &context.redactor)
            })
            .collect()
    }
}

async fn wait_for(
    requests: &mut watch::Receiver<Vec<UpstreamRequest>>,
    start: Instant,
    limit: Duration,
    is_done: impl Fn(&[UpstreamRequest]) -> bool,
) {
    let _ = timeout_at(start + limit, requests.wait_for(|all| is_done(all))).await;
}
