//! Requests that an ordinary client never sends, and that a server must still answer rightly. None
//! calls a tool.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::timeout;
use toolvouch_core::model::catalog;
use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_core::model::outcome::CallFailure;
use toolvouch_core::words;
use toolvouch_net::header::{ORIGIN, WWW_AUTHENTICATE};
use toolvouch_net::{HeaderMap, HeaderValue, Response, StatusCode};

use crate::inbox::METHOD_NOT_FOUND;
use crate::meta::with_meta;
use crate::transport::{SESSION_ID, Transport};
use crate::{Client, Error, HttpTarget, inspect_sign_in};

const WAIT_TIMEOUT: Duration = Duration::from_secs(10);
const EXIT_WITHIN: Duration = Duration::from_secs(5);
/// A reserved name, so no server can have a reason to trust it.
const FOREIGN_ORIGIN: &str = "https://toolvouch.invalid";
/// Shaped like the ids that servers issue, so that it is not turned away for its form.
const UNKNOWN_SESSION: &str = "00000000-0000-4000-8000-000000000000";

/// What was tried, in words, and what was wrong with it.
pub type EdgeCaseResults = Vec<(&'static str, Option<Violation>)>;

impl Client {
    /// It leaves a process without its input, so the connection is of no more use.
    pub async fn try_edges(&self, has_credentials: bool) -> EdgeCaseResults {
        let mut tried = Vec::new();
        if !self.agreement.capabilities["tools"].is_null() {
            tried.push(("paging", self.paging().await.map(|seen| seen.at("/tools"))));
        }
        if let Some(target) = self.link.transport.http_target() {
            let over_http = self.over_http(target, has_credentials).await;
            tried.extend(
                over_http
                    .into_iter()
                    .map(|(edge, seen)| (edge, seen.map(|seen| seen.at("/transport")))),
            );
        }
        if self.is_usable() {
            tried.push((
                "an unknown method",
                self.unknown_method().await.map(|seen| seen.at("/protocolVersion")),
            ));
        }
        if let Transport::Stdio(stdio) = &*self.link.transport
            && self.is_usable()
        {
            let message = format!(
                "The server is still running {} after its input was closed",
                words::duration(EXIT_WITHIN)
            );
            let lingers = !stdio.exits_without_input(EXIT_WITHIN).await;
            tried.push((
                "closed input",
                lingers.then(|| Violation::new(Rule::LINGERS, message).at("/transport")),
            ));
        }
        tried
    }

    /// An HTTP error that carries a JSON-RPC error counts as that.
    async fn ask(&self, method: &str, params: Value) -> Result<Result<Value, Value>, CallFailure> {
        match timeout(WAIT_TIMEOUT, self.request(method, params, HeaderMap::new())).await {
            Ok(Err(Error::Status { status, location, retry_after, body })) => {
                match toolvouch_core::json::parse(body.as_bytes()) {
                    Ok(reply) if reply["error"].is_object() => Ok(Err(reply["error"].clone())),
                    _ => Err(Error::Status { status, location, retry_after, body }.into()),
                }
            }
            Ok(response) => response.map_err(Into::into),
            Err(_) => Err(Error::TimedOut(WAIT_TIMEOUT).into()),
        }
    }

    async fn unknown_method(&self) -> Option<Violation> {
        match self.ask("toolvouch/unknown", json!({})).await {
            Ok(Err(error)) if error["code"] == METHOD_NOT_FOUND => None,
            Ok(Err(error)) => {
                let message =
                    format!("The server answers an unknown method with error {}", error["code"]);
                Some(
                    Violation::new(Rule::WRONG_ERROR_CODE, message)
                        .quoting(toolvouch_core::json::to_text(&error["message"])),
                )
            }
            Ok(Ok(_)) => Some(Violation::new(
                Rule::UNKNOWN_METHOD,
                "The server answers an unknown method with a result",
            )),
            Err(no_answer) => Some(
                Violation::new(Rule::UNKNOWN_METHOD, "An unknown method gets no JSON-RPC error")
                    .quoting(no_answer.message),
            ),
        }
    }

    async fn paging(&self) -> Option<Violation> {
        let first_page = async || self.ask("tools/list", json!({})).await.ok()?.ok();
        let names = |page: &Value| {
            toolvouch_core::json::items(&page["tools"]).iter().map(catalog::name).collect::<Value>()
        };
        let Some((page, again)) = first_page().await.zip(first_page().await) else {
            return Some(Violation::new(
                Rule::UNSTABLE_LIST,
                "A second request for the tools returned no list",
            ));
        };
        let for_a_bad_cursor = self.ask("tools/list", json!({ "cursor": "not-a-cursor" })).await;
        match for_a_bad_cursor {
            Err(no_answer) => Some(
                Violation::new(Rule::INVALID_CURSOR, "An invalid cursor gets no JSON-RPC error")
                    .quoting(no_answer.message),
            ),
            _ if names(&page) != names(&again) => Some(Violation::new(
                Rule::UNSTABLE_LIST,
                "Two requests for the tools returned different tools, or a different order",
            )),
            // A server with one page has no cursors to know.
            Ok(Ok(_)) if page["nextCursor"].is_string() => Some(Violation::new(
                Rule::INVALID_CURSOR,
                "The server answers an invalid cursor with a page",
            )),
            Ok(_) => None,
        }
    }

    /// An edge that got no response at all is left out, since it shows nothing.
    async fn over_http(&self, target: &HttpTarget, has_credentials: bool) -> EdgeCaseResults {
        let mut tried = Vec::new();
        let with = |name, value| HeaderMap::from_iter([(name, HeaderValue::from_static(value))]);
        if matches!(&*self.link.transport, Transport::Streamable(streamable) if streamable.session().is_some())
            && let Some(response) =
                self.send_unauthenticated(target, with(SESSION_ID, UNKNOWN_SESSION)).await
        {
            let message = format!(
                "The server answers an unknown session with HTTP {}, not 404",
                response.status().as_u16()
            );
            let is_wrong = response.status() != StatusCode::NOT_FOUND;
            tried.push((
                "an unknown session",
                is_wrong.then(|| Violation::new(Rule::UNKNOWN_SESSION, message)),
            ));
        }
        if let Some(response) =
            self.send_unauthenticated(target, with(ORIGIN, FOREIGN_ORIGIN)).await
        {
            let rule = if toolvouch_net::is_loopback(&target.url) && !has_credentials {
                Rule::FOREIGN_ORIGIN
            } else {
                Rule::ANY_ORIGIN
            };
            let message = format!("The server serves a request with `Origin: {FOREIGN_ORIGIN}`");
            tried.push((
                "an untrusted `Origin`",
                response.status().is_success().then(|| Violation::new(rule, message)),
            ));
        }
        let anonymous =
            HttpTarget { headers: HeaderMap::new(), authenticator: None, ..target.clone() };
        if has_credentials
            && let Some(response) = self.send_unauthenticated(&anonymous, HeaderMap::new()).await
        {
            tried.push(("the sign-in challenge", challenge(&anonymous, response).await));
        }
        tried
    }

    /// A harmless request that is right but for `headers`.
    async fn send_unauthenticated(
        &self,
        target: &HttpTarget,
        headers: HeaderMap,
    ) -> Option<Response> {
        let method = if self.revision().is_stateless() { "server/discover" } else { "ping" };
        let params = with_meta(json!({}), self.revision());
        let message = json!({ "jsonrpc": "2.0", "id": "edge", "method": method, "params": params });
        let sending = async {
            match &*self.link.transport {
                Transport::Streamable(streamable) => {
                    let mut all = streamable.headers_for(&message);
                    all.extend(headers);
                    target.post(&target.url, all, &message, self.connection_log()).await
                }
                _ => target.get_stream(headers, self.connection_log()).await,
            }
        };
        timeout(WAIT_TIMEOUT, sending).await.ok()?.ok()
    }
}

/// A server may require a token only for its tools, so a success is not a problem.
async fn challenge(target: &HttpTarget, response: Response) -> Option<Violation> {
    let challenges =
        response.headers().get_all(WWW_AUTHENTICATE).iter().filter_map(|value| value.to_str().ok());
    let bearer =
        challenges.into_iter().find(|challenge| challenge.to_lowercase().contains("bearer"));
    let fault = match (response.status(), bearer) {
        (status, _) if status.is_success() => return None,
        (StatusCode::UNAUTHORIZED, None) => "HTTP 401, but no `Bearer` challenge".to_owned(),
        (StatusCode::UNAUTHORIZED, bearer)
            if inspect_sign_in(target, bearer).await.authorization_server.is_some() =>
        {
            return None;
        }
        (StatusCode::UNAUTHORIZED, _) => {
            "a challenge, but no metadata names an authorization server".to_owned()
        }
        (status, _) => format!("HTTP {}, not 401", status.as_u16()),
    };
    Some(Violation::new(Rule::BAD_CHALLENGE, format!("A request with no credentials gets {fault}")))
}
