//! Each HTTP method that a client or a browser sends gets an answer.

use futures_util::future::join_all;
use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_core::words;
use toolvouch_net::{HeaderMap, Method, StatusCode};

use super::ask::WAIT_TIMEOUT;
use super::raw_http::{UNKNOWN_SESSION, header};
use super::report::{EdgeReport, TRANSPORT};
use crate::Client;
use crate::transport::Transport;

const CASE: &str = "each HTTP method";

impl Client {
    pub(super) async fn try_http_methods(&self, report: &mut EdgeReport) {
        let (Some(http), Transport::Streamable(_)) = (self.raw_http(), &*self.link.transport)
        else {
            return;
        };
        let has_session = self.session_id().is_some();
        let mut methods = vec![Method::HEAD, Method::OPTIONS];
        if self.revision().is_stateless() {
            methods.push(Method::GET);
        } else if !has_session {
            self.try_event_stream(report).await;
        }
        // Without sessions, `DELETE` may close a transport that all clients share.
        if has_session || toolvouch_net::is_loopback(&http.target.url) {
            methods.push(Method::DELETE);
        }
        let replies = join_all(methods.iter().map(|method| {
            let headers = match *method {
                Method::DELETE => header("Mcp-Session-Id", UNKNOWN_SESSION),
                _ => HeaderMap::new(),
            };
            http.send(method.clone(), headers, None)
        }));
        let replies = methods.iter().zip(replies.await);
        let silent: Vec<_> = replies
            .filter(|(_, reply)| reply.is_none())
            .map(|(method, _)| method.as_str())
            .collect();
        report.add(CASE, TRANSPORT, (!silent.is_empty()).then(|| unanswered(&silent)));
    }

    /// A session has only one such stream, so this needs a client that has not opened it.
    pub(super) async fn try_event_stream(&self, report: &mut EdgeReport) {
        let (Some(http), Transport::Streamable(streamable)) =
            (self.raw_http(), &*self.link.transport)
        else {
            return;
        };
        let seen = match http.send(Method::GET, streamable.session_headers(), None).await {
            None => Some(unanswered(&["GET"])),
            Some(reply) if reply.is_inconclusive() => return report.skip("`GET`"),
            Some(reply) => match reply.status {
                StatusCode::METHOD_NOT_ALLOWED | StatusCode::CONFLICT => None,
                status if status.is_success() && reply.is_event_stream => None,
                status => {
                    let message = format!(
                        "The server answers `GET` with HTTP {}, and not with an event stream or 405",
                        status.as_u16()
                    );
                    Some(Violation::new(Rule::BAD_GET_STATUS, message))
                }
            },
        };
        report.add(CASE, TRANSPORT, seen);
    }
}

fn unanswered(methods: &[&str]) -> Violation {
    let message = format!(
        "The server gives no complete answer to {} within {}",
        words::names(methods.iter().copied()),
        words::duration(WAIT_TIMEOUT)
    );
    Violation::new(Rule::UNANSWERED_METHOD, message)
}
