//! Answers one execution's `fetch`: from its mocks, or else through the egress guard.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use serde::Serialize;
use toolvouch_core::limits::MIB;
use toolvouch_core::suite::{Mock, MockAnswer, MockUse};
use toolvouch_core::words;
use toolvouch_net::{
    Fault, Guard, GuardError, HeaderMap, HeaderName, HeaderValue, Method, StatusCode,
};
use toolvouch_sandbox::{
    BoxFuture, FailureReason, Fetch, FetchFailure, FetchRequest, FetchResponse, Redirect,
};
use url::Url;

use super::limits::Limits;
use super::sealed::Seals;

/// They describe the connection, which is ours. A chosen `host` could also steer a sealed secret to
/// another site on the same server, and another encoding could bring one back in a form that we
/// cannot read.
const NEVER_SENT: &[&str] = &[
    "host",
    "connection",
    "keep-alive",
    "content-length",
    "transfer-encoding",
    "te",
    "upgrade",
    "expect",
    "accept-encoding",
    "proxy-authorization",
];
const NOT_FOR_ANOTHER_ORIGIN: &[&str] = &["authorization", "cookie"];
const ABOUT_THE_BODY: &[&str] =
    &["content-type", "content-encoding", "content-language", "content-location"];

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestLog {
    pub method: String,
    pub url: String,
    /// None if no response came.
    pub status: Option<u16>,
    pub duration_ms: u64,
    /// Why the sandbox did not make the request: the guard, a limit, or no matching mock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refused: Option<String>,
}

pub struct Fetcher<'a> {
    pub guard: &'a Guard,
    pub mocks: Option<&'a [Mock]>,
    pub mock_use: Mutex<MockUse>,
    pub seals: Seals<'a>,
    pub limits: &'a Limits,
    pub log: Mutex<Vec<RequestLog>>,
}

fn failure(reason: FailureReason, message: impl Into<String>, code: Option<&str>) -> FetchFailure {
    FetchFailure { reason, message: message.into(), code: code.map(str::to_owned) }
}

fn refused(message: impl Into<String>) -> FetchFailure {
    failure(FailureReason::Refused, message, None)
}

impl Fetch for Fetcher<'_> {
    fn fetch(&self, request: FetchRequest) -> BoxFuture<'_, Result<FetchResponse, FetchFailure>> {
        Box::pin(async move {
            let started = Instant::now();
            let position = self.open_entry(&request);
            let fetched = match position < self.limits.requests {
                true => self.follow(request).await,
                false => Err(refused(format!(
                    "The tool has reached its limit of {}",
                    words::count(self.limits.requests, "request")
                ))),
            };
            if let Some(entry) = self.entries().get_mut(position) {
                entry.duration_ms = words::millis(started.elapsed());
                entry.status = fetched.as_ref().ok().map(|response| response.status);
                entry.refused = fetched
                    .as_ref()
                    .err()
                    .filter(|failure| failure.reason == FailureReason::Refused)
                    .map(|failure| failure.message.clone());
            }
            fetched
        })
    }
}

impl Fetcher<'_> {
    pub fn entries(&self) -> MutexGuard<'_, Vec<RequestLog>> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn mock_use(&self) -> MutexGuard<'_, MockUse> {
        self.mock_use.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Logged at its start, so that a request that never ends shows too. One past the limit is the
    /// last.
    fn open_entry(&self, request: &FetchRequest) -> usize {
        const MAX_URL_LENGTH: usize = 64 * 1024;
        let mut entries = self.entries();
        let position = entries.len();
        if position <= self.limits.requests {
            let stored = |text: &str| {
                if text.len() > MAX_URL_LENGTH {
                    "(too long to show)".to_owned()
                } else {
                    text.to_owned()
                }
            };
            entries.push(RequestLog {
                method: stored(&request.method),
                url: stored(&request.url),
                status: None,
                duration_ms: 0,
                refused: None,
            });
        }
        position
    }

    async fn follow(&self, mut request: FetchRequest) -> Result<FetchResponse, FetchFailure> {
        let broken = |message: &str| failure(FailureReason::Network, message, None);
        let mut url = Url::parse(&request.url).map_err(|_| broken("Invalid URL"))?;
        remove_headers(&mut request, NEVER_SENT);
        for hop in 0..=self.limits.redirects {
            url.set_fragment(None);
            let mut response = match self.mocks {
                Some(mocks) => {
                    let mock = self.mock_use().answer(mocks, &request.method, url.as_str());
                    answer_from(mock.map_err(refused)?).await?
                }
                None => self.send(&request, &url).await?,
            };
            response.url = url.to_string();
            response.redirected = hop > 0;
            let location = response.headers.iter().find(|(name, _)| name == "location");
            let location = match (
                location.filter(|_| matches!(response.status, 301..=303 | 307 | 308)),
                request.redirect,
            ) {
                (None, _) | (_, Redirect::Manual) => return Ok(response),
                (_, Redirect::Error) => return Err(broken("unexpected redirect")),
                (Some((_, location)), Redirect::Follow) => {
                    url.join(location).map_err(|_| broken("Invalid URL"))?
                }
            };
            if response.status == 303 && request.method != "HEAD"
                || response.status <= 302 && request.method == "POST"
            {
                request.method = "GET".to_owned();
                request.body = Vec::new();
                remove_headers(&mut request, ABOUT_THE_BODY);
            }
            if location.origin() != url.origin() {
                remove_headers(&mut request, NOT_FOR_ANOTHER_ORIGIN);
            }
            url = location;
        }
        Err(refused(format!(
            "The request exceeded the limit of {}",
            words::count(self.limits.redirects, "redirect")
        )))
    }

    async fn send(&self, request: &FetchRequest, url: &Url) -> Result<FetchResponse, FetchFailure> {
        let (request, url) = self.seals.open(request, url);
        let method = Method::from_bytes(request.method.to_uppercase().as_bytes()).ok();
        let method = method
            .filter(|method| ![Method::CONNECT, Method::TRACE].contains(method))
            .ok_or_else(|| refused("That method cannot be sent"))?;
        let mut headers = HeaderMap::new();
        for (name, value) in &request.headers {
            // In JavaScript a header is a string of bytes, one for each character.
            let bytes: Option<Vec<u8>> =
                value.chars().map(|character| u8::try_from(character).ok()).collect();
            let header = HeaderName::try_from(name)
                .ok()
                .zip(bytes.and_then(|bytes| HeaderValue::from_bytes(&bytes).ok()));
            let added = header.and_then(|(name, value)| headers.try_append(name, value).ok());
            added.ok_or_else(|| refused("A header of the request cannot be sent"))?;
        }
        // Servers want a length on these even when there is no body.
        if request.body.is_empty() && [Method::POST, Method::PUT, Method::PATCH].contains(&method) {
            headers.insert("content-length", 0.into());
        }
        let response = self
            .guard
            .send(method, &url, headers, Some(request.body).filter(|body| !body.is_empty()))
            .await
            .map_err(explain)?;

        let text =
            |value: &HeaderValue| value.as_bytes().iter().map(|byte| char::from(*byte)).collect();
        let status = response.status().as_u16();
        let headers = response
            .headers()
            .iter()
            .map(|(name, value)| (name.to_string(), text(value)))
            .collect();
        let limit = self.limits.response_bytes;
        let body = toolvouch_net::read_body(response, limit)
            .await
            .map_err(|error| explain(error.into()))?;
        let body = body.ok_or_else(|| {
            refused(format!("The response is larger than the limit of {} MiB", limit / MIB))
        })?;
        let mut response = response_of(status, headers, body);
        self.seals.close(&mut response);
        Ok(response)
    }
}

fn remove_headers(request: &mut FetchRequest, names: &[&str]) {
    request.headers.retain(|(name, _)| !names.contains(&name.to_lowercase().as_str()));
}

fn response_of(status: u16, headers: Vec<(String, String)>, body: Vec<u8>) -> FetchResponse {
    let status_text = StatusCode::from_u16(status)
        .ok()
        .and_then(|status| status.canonical_reason())
        .unwrap_or_default()
        .to_owned();
    FetchResponse { status, status_text, headers, url: String::new(), redirected: false, body }
}

async fn answer_from(mock: &Mock) -> Result<FetchResponse, FetchFailure> {
    if !mock.delay.is_zero() {
        tokio::time::sleep(mock.delay).await;
    }
    match &mock.answer {
        MockAnswer::Response { status, headers, body } => {
            Ok(response_of(*status, headers.clone(), body.clone().into_bytes()))
        }
        MockAnswer::NetworkError => {
            Err(failure(FailureReason::Network, "read ECONNRESET", Some("ECONNRESET")))
        }
        MockAnswer::Timeout => {
            Err(failure(FailureReason::Timeout, "The operation was aborted due to timeout", None))
        }
    }
}

fn explain(error: GuardError) -> FetchFailure {
    let GuardError::Net(error) = error else { return refused(error.to_string()) };
    let code = match error.fault {
        Fault::UnknownHost => Some("ENOTFOUND"),
        Fault::NoConnection => Some("ECONNREFUSED"),
        Fault::Broken => Some("ECONNRESET"),
        Fault::Certificate | Fault::Handshake => None,
    };
    failure(FailureReason::Network, error.detail, code)
}
