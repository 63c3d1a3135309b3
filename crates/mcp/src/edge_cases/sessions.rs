//! A second client beside the first, and the life of its session.

use std::sync::Arc;
use std::time::Duration;

use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_core::model::outcome::CallFailure;
use toolvouch_core::suite;
use toolvouch_net::{HeaderMap, HeaderValue, Method, StatusCode};

use super::ask::is_inconclusive;
use super::report::{EdgeReport, TRANSPORT};
use crate::transport::Transport;
use crate::{Client, ConnectionLog, Endpoint, Error, Options};

const CASE: &str = "a second client";
/// Two random ids of eight hexadecimal digits differ in fewer places once in about 20,000 times.
const MIN_DIFFERING_CHARACTERS: usize = 4;
const RETRY_DELAY: Duration = Duration::from_millis(250);

impl Client {
    pub(super) async fn try_second_client(&self, timeout: Duration, report: &mut EdgeReport) {
        if self.failure_of_connection().await.is_some() {
            return;
        }
        if let Some(id) = self.session_id() {
            report.add("session ids", TRANSPORT, invalid_id(&id));
        }
        let log = Arc::<ConnectionLog>::default();
        let mut second = self.connect_again(timeout, &log).await;
        if matches!(second, Err(Error::Net(_) | Error::Status { .. })) {
            // One failure may be an outage.
            tokio::time::sleep(RETRY_DELAY).await;
            second = self.connect_again(timeout, &log).await;
        }
        let is_process = self.link.transport.http_target().is_none();
        let refusal = if is_process {
            "A second process of the server does not work while the first is running"
        } else {
            "The server refuses a second session while one is open"
        };
        let second = match second {
            Ok(second) => second,
            Err(error) if is_inconclusive(&error) => return report.skip(CASE),
            Err(error) => {
                let failure = CallFailure::from(error);
                let parts = [Some(failure.message), failure.quote.or(log.stderr())];
                let quote = parts.into_iter().flatten().collect::<Vec<_>>().join(": ");
                report.refuses_sessions = !is_process;
                let seen = Violation::new(Rule::SINGLE_CLIENT, refusal).quoting(quote);
                return report.add(CASE, TRANSPORT, [seen]);
            }
        };
        let problem = match second.failure_of_connection().await {
            Some(why) => Some((refusal, why)),
            None => self
                .failure_of_connection()
                .await
                .map(|why| ("The first client stops working when a second one connects", why)),
        };
        let is_shared = problem.is_some();
        let seen =
            problem.map(|(message, why)| Violation::new(Rule::SINGLE_CLIENT, message).quoting(why));
        report.add(CASE, TRANSPORT, seen);
        if let Some((first, other)) = self.session_id().zip(second.session_id()) {
            report.add("session ids", TRANSPORT, weak_ids(first.as_bytes(), other.as_bytes()));
            // Ending a shared session would end the first client's too.
            if first != other && !is_shared {
                second.try_event_stream(report).await;
                second.try_ending_session(report).await;
            }
        }
        second.close().await;
    }

    async fn connect_again(
        &self,
        timeout: Duration,
        log: &Arc<ConnectionLog>,
    ) -> Result<Self, Error> {
        let endpoint = match &*self.link.transport {
            Transport::Stdio(stdio) => Endpoint::Stdio(stdio.launch.clone()),
            Transport::Streamable(streamable) => {
                Endpoint::Http(streamable.target.clone(), suite::Transport::Http)
            }
            Transport::Sse(sse) => Endpoint::Http(sse.target.clone(), suite::Transport::Sse),
        };
        Box::pin(Self::connect(&endpoint, Options::new(Some(self.revision()), timeout), log)).await
    }

    async fn try_ending_session(&self, report: &mut EdgeReport) {
        let (Some(http), Transport::Streamable(streamable)) =
            (self.raw_http(), &*self.link.transport)
        else {
            return;
        };
        let Some(ended) = http.send(Method::DELETE, streamable.session_headers(), None).await
        else {
            let message = "The server does not answer the `DELETE` that ends a session";
            let seen = Violation::new(Rule::UNANSWERED_METHOD, message);
            return report.add("an ended session", TRANSPORT, [seen]);
        };
        // A server need not let a client end its session.
        if ended.status.is_success()
            && let Some(reply) = self.send_with(HeaderMap::new()).await
        {
            let status = reply.status.as_u16();
            let message =
                format!("The server answers an ended session with HTTP {status}, not 404");
            let is_wrong = reply.status != StatusCode::NOT_FOUND;
            let seen = is_wrong.then(|| Violation::new(Rule::UNKNOWN_SESSION, message));
            report.add("an ended session", TRANSPORT, seen);
        }
    }
}

/// The ids are not quoted, since one may be enough to use its session.
fn invalid_id(id: &HeaderValue) -> Option<Violation> {
    let byte = id.as_bytes().iter().find(|byte| !byte.is_ascii_graphic())?;
    let message = format!("A session id has the byte 0x{byte:02X}, which is not visible ASCII");
    Some(Violation::new(Rule::INVALID_SESSION_ID, message))
}

fn weak_ids(first: &[u8], second: &[u8]) -> Option<Violation> {
    let differing = first.iter().zip(second).filter(|(one, other)| one != other).count();
    let message = match differing + first.len().abs_diff(second.len()) {
        0 => "Two sessions get the same id",
        1..MIN_DIFFERING_CHARACTERS => {
            "The ids of two sessions are almost the same, as a counter's are"
        }
        _ => return None,
    };
    Some(Violation::new(Rule::WEAK_SESSION_ID, message))
}
