//! HTTP requests that bypass the transport, so that any part of them can be wrong.

use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};
use tokio::time::timeout;
use toolvouch_core::json;
use toolvouch_core::limits::MESSAGE_BYTES;
use toolvouch_core::model::revision::Revision;
use toolvouch_net::header::{ACCEPT, CONTENT_TYPE};
use toolvouch_net::{HeaderMap, HeaderName, HeaderValue, Method, Response, StatusCode};

use super::ask::WAIT_TIMEOUT;
use crate::header_mirror::{self, PROTOCOL_VERSION};
use crate::meta::{client_info, with_meta};
use crate::transport::events::Events;
use crate::transport::http::{EVENT_STREAM, JSON, media_type};
use crate::transport::{SESSION_ID, Transport};
use crate::{Client, ConnectionLog, Error, HttpTarget};

/// Shaped like the ids that servers issue, so that it is not refused for its form.
pub(super) const UNKNOWN_SESSION: &str = "00000000-0000-4000-8000-000000000000";
/// A reserved name, so no server can have a reason to trust it. It is sent only as a header.
pub(super) const FOREIGN_ORIGIN: &str = "https://toolvouch.invalid";

pub(super) struct RawHttp<'a> {
    pub target: &'a HttpTarget,
    pub log: &'a ConnectionLog,
}

pub(super) struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub is_event_stream: bool,
    /// For a POST's event stream, its first response. Another stream is not read.
    pub body: String,
}

/// How a new client begins.
#[derive(Clone, Copy)]
pub(super) enum Opening {
    Post(Revision),
    EventStream,
}

pub(super) fn header(name: &'static str, value: &'static str) -> HeaderMap {
    let name = HeaderName::try_from(name).expect("the name is a constant");
    HeaderMap::from_iter([(name, HeaderValue::from_static(value))])
}

/// Its id is text, so it cannot be the id of a request that the transport has sent.
pub(super) fn request(method: &str, params: Value, revision: Revision) -> Value {
    static LAST_ID: AtomicU64 = AtomicU64::new(0);
    let id = format!("edge-{}", LAST_ID.fetch_add(1, Ordering::Relaxed));
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": with_meta(params, revision) })
}

impl Reply {
    /// Whether the server did what was asked.
    pub fn is_served(&self) -> bool {
        let has_result = |message: Value| message.get("result").is_some();
        self.status.is_success()
            && (self.is_event_stream && self.body.is_empty()
                || json::parse(self.body.as_bytes()).is_ok_and(has_result))
    }

    /// A rate limit or a gateway has answered in the server's place.
    pub fn is_inconclusive(&self) -> bool {
        matches!(self.status.as_u16(), 429 | 502..=504)
    }

    /// All values of the header, joined as in a list.
    pub fn header(&self, name: &str) -> String {
        let values = self.headers.get_all(name).iter();
        let texts: Vec<_> = values.map(|value| String::from_utf8_lossy(value.as_bytes())).collect();
        texts.join(", ")
    }
}

impl RawHttp<'_> {
    /// `None` if no response came in time.
    pub async fn send(
        &self,
        method: Method,
        mut headers: HeaderMap,
        message: Option<&Value>,
    ) -> Option<Reply> {
        let body = message.map(|message| message.to_string().into_bytes());
        if let Some((message, body)) = message.zip(body.as_ref()) {
            headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
            headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static(JSON));
            self.log.record("sent", body.len(), || message.clone());
        } else if method == Method::GET {
            headers.insert(ACCEPT, HeaderValue::from_static(EVENT_STREAM));
        }
        let url = &self.target.url;
        let send =
            || self.target.send(method.clone(), url, headers.clone(), body.clone(), self.log);
        let sending = async {
            match send().await {
                // Some servers close the connection after a refusal, and do not say so.
                Err(Error::Net(_)) => send().await,
                sent => sent,
            }
        };
        let response = timeout(WAIT_TIMEOUT, sending).await.ok()?.ok()?;
        let mut reply = Reply {
            status: response.status(),
            headers: response.headers().clone(),
            is_event_stream: media_type(&response) == EVENT_STREAM,
            body: String::new(),
        };
        if !reply.is_event_stream {
            let body = timeout(WAIT_TIMEOUT, toolvouch_net::read_body(response, MESSAGE_BYTES));
            let body = body.await.ok()?.ok()?.unwrap_or_default();
            reply.body = String::from_utf8_lossy(&body).into_owned();
        } else if message.is_some() {
            reply.body = timeout(WAIT_TIMEOUT, first_response(response)).await.ok()??;
        }
        Some(reply)
    }

    /// Begins as a new client, and ends the session that it gets. With `lists_tools`, the reply is
    /// the one to `tools/list` if that is refused.
    pub async fn visit(
        &self,
        opening: Opening,
        mut headers: HeaderMap,
        lists_tools: bool,
    ) -> Option<Reply> {
        let Opening::Post(revision) = opening else {
            return self.send(Method::GET, headers, None).await;
        };
        let first = if revision.is_stateless() {
            request("server/discover", json!({}), revision)
        } else {
            let params = json!({ "protocolVersion": revision.name(), "capabilities": {}, "clientInfo": client_info() });
            request("initialize", params, revision)
        };
        let mut reply = self.post(&first, headers.clone()).await?;
        let session = reply.headers.get(SESSION_ID).cloned();
        headers.extend(session.clone().map(|session| (SESSION_ID, session)));
        if revision >= Revision::V2025_06_18 {
            headers.insert(PROTOCOL_VERSION, HeaderValue::from_static(revision.name()));
        }
        let has_begun = reply.is_served();
        if lists_tools && has_begun {
            if !revision.is_stateless() {
                let ready = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
                self.post(&ready, headers.clone()).await;
            }
            let listed =
                self.post(&request("tools/list", json!({}), revision), headers.clone()).await;
            let is_refused = |listed: &Reply| matches!(listed.status.as_u16(), 401 | 403 | 500);
            reply = listed.filter(is_refused).unwrap_or(reply);
        }
        if session.is_some() && has_begun {
            self.send(Method::DELETE, headers, None).await;
        }
        Some(reply)
    }

    async fn post(&self, message: &Value, mut headers: HeaderMap) -> Option<Reply> {
        headers.extend(header_mirror::standard(message).unwrap_or_default());
        self.send(Method::POST, headers, Some(message)).await
    }
}

async fn first_response(response: Response) -> Option<String> {
    let mut events = Events::new(response);
    loop {
        let data = events.next().await.ok()??.data.unwrap_or_default();
        if json::parse(data.as_bytes()).is_ok_and(|message| message.get("method").is_none()) {
            return Some(data);
        }
    }
}

impl Client {
    pub(super) fn raw_http(&self) -> Option<RawHttp<'_>> {
        Some(RawHttp { target: self.link.transport.http_target()?, log: self.connection_log() })
    }

    pub(super) fn opening(&self) -> Opening {
        match &*self.link.transport {
            Transport::Sse(_) => Opening::EventStream,
            _ => Opening::Post(self.revision()),
        }
    }

    pub(super) fn session_id(&self) -> Option<HeaderValue> {
        match &*self.link.transport {
            Transport::Streamable(streamable) => streamable.session(),
            _ => None,
        }
    }

    /// A harmless request that is right but for `headers`.
    pub(super) async fn send_with(&self, headers: HeaderMap) -> Option<Reply> {
        let http = self.raw_http()?;
        let reply = match &*self.link.transport {
            Transport::Streamable(streamable) => {
                let message = request(self.harmless_method(), json!({}), self.revision());
                let mut all = streamable.headers_for(&message);
                all.extend(headers);
                http.send(Method::POST, all, Some(&message)).await
            }
            _ => http.send(Method::GET, headers, None).await,
        };
        reply.filter(|reply| !reply.is_inconclusive())
    }
}
