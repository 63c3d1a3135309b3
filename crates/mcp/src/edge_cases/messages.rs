//! The messages that every server must handle, whatever its capabilities.

use serde_json::json;
use tokio::time::timeout;
use toolvouch_core::json;
use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_net::{HeaderMap, StatusCode};

use super::ask::{Answer, WAIT_TIMEOUT, describe};
use super::report::{EdgeReport, PROTOCOL, TRANSPORT};
use crate::Client;
use crate::inbox::METHOD_NOT_FOUND;
use crate::meta::{META_VERSION, with_meta};
use crate::transport::Transport;

const FUTURE_REVISION: &str = "2099-01-01";

impl Client {
    pub(super) async fn try_ping(&self, report: &mut EdgeReport) {
        const CASE: &str = "`ping`";
        if self.revision().is_stateless() {
            return;
        }
        let problem = match self.ask("ping", json!({})).await {
            Answer::Result(result) if result.is_object() => None,
            Answer::Result(result) => Some(format!("its result is {}", json::describe(&result))),
            Answer::Error(error) => Some(describe(&error)),
            Answer::Missing(why) => Some(why),
            Answer::Inconclusive => return report.skip(CASE),
        };
        let message = format!(
            "The server does not answer `ping` with an empty result, which revision {} requires",
            self.revision()
        );
        let seen = problem.map(|why| Violation::new(Rule::NO_PING, message).quoting(why));
        report.add(CASE, PROTOCOL, seen);
    }

    /// Returns whether the server answered with an error.
    pub(super) async fn try_unknown_method(&self, report: &mut EdgeReport) -> bool {
        const CASE: &str = "an unknown method";
        let answer = self.ask("toolvouch/unknown", json!({})).await;
        let seen = match &answer {
            Answer::Error(error) if error["code"] == METHOD_NOT_FOUND => None,
            Answer::Error(error) => {
                let message =
                    format!("The server answers an unknown method with error {}", error["code"]);
                let quote = json::to_text(&error["message"]);
                Some(Violation::new(Rule::WRONG_ERROR_CODE, message).quoting(quote))
            }
            Answer::Result(_) => Some(Violation::new(
                Rule::UNKNOWN_METHOD,
                "The server answers an unknown method with a result",
            )),
            Answer::Missing(why) => Some(
                Violation::new(Rule::UNKNOWN_METHOD, "An unknown method gets no JSON-RPC error")
                    .quoting(why),
            ),
            Answer::Inconclusive => {
                if self.is_usable() {
                    report.skip(CASE);
                }
                return false;
            }
        };
        report.add(CASE, PROTOCOL, seen);
        matches!(answer, Answer::Error(_))
    }

    /// Without a handshake, an HTTP server must check the revision of each request. A process may
    /// keep the revision of its first request, as those on the TypeScript SDK do.
    pub(super) async fn try_unknown_revision(&self, report: &mut EdgeReport) {
        let is_over_http = self.link.transport.http_target().is_some();
        if !self.revision().is_stateless() || !is_over_http || !self.advertises("tools") {
            return;
        }
        let mut params = with_meta(json!({}), self.revision());
        params["_meta"][META_VERSION] = FUTURE_REVISION.into();
        let request = self.link.request("tools/list", params, HeaderMap::new());
        let is_served = matches!(timeout(WAIT_TIMEOUT, request).await, Ok(Ok(Ok(_))));
        let message = format!("The server serves a request of revision {FUTURE_REVISION}");
        let seen = is_served.then(|| Violation::new(Rule::UNCHECKED_VERSION, message));
        report.add("an unknown revision", PROTOCOL, seen);
    }

    pub(super) async fn try_notifications(&self, report: &mut EdgeReport) {
        if self.link.transport.cancels_by_disconnecting()
            || self.failure_of_connection().await.is_some()
        {
            return;
        }
        let errors_before = self.link.inbox.errors_without_id();
        let _ = timeout(WAIT_TIMEOUT, self.send_cancellation()).await;
        // A server may answer one request before it reads the cancellation.
        let failure = match self.failure_of_connection().await {
            None => self.failure_of_connection().await,
            failure => failure,
        };
        let message = "The connection stops working after `notifications/cancelled`";
        let seen = failure.map(|why| Violation::new(Rule::BAD_CANCELLATION, message).quoting(why));
        report.add("cancelling", PROTOCOL, seen);

        let problem = match &*self.link.transport {
            Transport::Streamable(streamable) => match streamable.acknowledgement() {
                None | Some((StatusCode::ACCEPTED, 0)) => None,
                Some((StatusCode::ACCEPTED, _)) => Some("HTTP 202 and a body".to_owned()),
                Some((status, _)) => Some(format!("HTTP {}, not 202", status.as_u16())),
            },
            _ => (self.link.inbox.errors_without_id() > errors_before)
                .then(|| "an error response".to_owned()),
        };
        let seen = problem.map(|problem| {
            let message = format!("The server answers a notification with {problem}");
            Violation::new(Rule::BAD_ACKNOWLEDGEMENT, message)
        });
        report.add("a notification", TRANSPORT, seen);
    }

    /// A process gets the request just before its cancellation. Over HTTP the two could not be kept
    /// in order, so the server gets only the cancellation, as if that had arrived first.
    async fn send_cancellation(&self) {
        let method = self.harmless_method();
        let Ok((id, _)) = self.link.inbox.expect("cancelled") else { return };
        self.link.inbox.abandon(id);
        let transport = &self.link.transport;
        if transport.http_target().is_none() {
            let params = with_meta(json!({}), self.revision());
            let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
            let _ = transport.send(&request).await;
        }
        let params = json!({ "requestId": id, "reason": "A test of cancelling" });
        let cancellation =
            json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": params });
        let _ = transport.send(&cancellation).await;
    }
}
