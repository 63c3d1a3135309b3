//! Requests to a provider. Each is written down as evidence.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::Value;
use toolvouch_core::limits::MIB;
use toolvouch_core::model::outcome::{CallFailure, Cause};
use toolvouch_core::model::step_report::Exchange;
use toolvouch_core::redact::Redactor;
use toolvouch_core::{json, words};
use toolvouch_net::header::{ACCEPT, CONTENT_TYPE};
use toolvouch_net::{
    Fault, Guard, GuardError, HeaderMap, HeaderValue, HttpClient, Method, StatusCode,
};
use url::{Origin, Position, Url};

use super::{Result, failed};
use crate::lock;

const WAIT_TIMEOUT: Duration = Duration::from_secs(20);
const EXCERPT_CHARACTERS: usize = 300;
const MAX_EXCHANGES: usize = 100;

pub struct ProviderClient {
    guard: Option<Arc<Guard>>,
    /// The PEM of the connector's `ca_file`.
    roots: Option<String>,
    pub(super) redactor: Arc<Redactor>,
    clients: Mutex<HashMap<Origin, HttpClient>>,
    exchanges: Mutex<Vec<Exchange>>,
}

pub struct ProviderResponse {
    pub status: StatusCode,
    /// Null if it is no JSON.
    pub json: Value,
    pub text: String,
    redirect: Option<Url>,
}

/// A request that got no answer that can be read.
pub struct RequestError {
    pub failure: CallFailure,
    /// False only if it is certain that nothing was sent.
    pub may_have_arrived: bool,
}

impl From<RequestError> for CallFailure {
    fn from(error: RequestError) -> Self {
        error.failure
    }
}

impl ProviderResponse {
    pub(crate) fn is_outage(&self) -> bool {
        matches!(self.status.as_u16(), 408 | 429 | 500..)
    }

    /// For an answer that is not what `purpose` needs.
    pub fn failure(&self, purpose: &str, url: &Url, fix: impl Into<String>) -> CallFailure {
        let message =
            format!("The {purpose} at {} was answered with HTTP {}", shown(url), self.status);
        let stated =
            ["error", "error_description"].map(|key| self.json[key].as_str()).into_iter().flatten();
        let stated =
            Some(stated.collect::<Vec<_>>().join(", ")).filter(|stated| !stated.is_empty());
        let mut failure = failed(message, fix).quoting(stated.unwrap_or_else(|| self.text.clone()));
        if self.is_outage() {
            failure.cause = Cause::Transient;
            failure.fix =
                "The provider is failing, or limiting requests. Look in its log.".to_owned();
        }
        failure
    }
}

impl ProviderClient {
    pub fn new(guard: Option<Arc<Guard>>, roots: Option<String>, redactor: Arc<Redactor>) -> Self {
        Self { guard, roots, redactor, clients: Mutex::default(), exchanges: Mutex::default() }
    }

    /// The exchanges since this was last asked.
    pub fn take_exchanges(&self) -> Vec<Exchange> {
        std::mem::take(&mut lock(&self.exchanges))
    }

    /// Follows redirects within the origin. Another origin could speak in this one's name.
    pub(crate) async fn get(&self, purpose: &str, url: &Url) -> Result<ProviderResponse> {
        let mut url = url.clone();
        let mut answer = self.ask(purpose, &url, HeaderMap::new(), None).await?;
        for _ in 0..toolvouch_net::MAX_REDIRECTS {
            let next = answer.redirect.take();
            let Some(next) = next.filter(|next| next.origin() == url.origin()) else { break };
            url = next;
            answer = self.ask(purpose, &url, HeaderMap::new(), None).await?;
        }
        Ok(answer)
    }

    pub(super) async fn post_form(
        &self,
        purpose: &str,
        url: &Url,
        mut headers: HeaderMap,
        form: &[(&str, String)],
    ) -> std::result::Result<ProviderResponse, RequestError> {
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"));
        let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
        self.ask(purpose, url, headers, Some(body)).await
    }

    /// A POST if there is a body, and a GET if not. `purpose` names it, as in "token request".
    pub async fn ask(
        &self,
        purpose: &str,
        url: &Url,
        mut headers: HeaderMap,
        body: Option<String>,
    ) -> std::result::Result<ProviderResponse, RequestError> {
        let method = if body.is_some() { Method::POST } else { Method::GET };
        let started = Instant::now();
        headers.entry(ACCEPT).or_insert(HeaderValue::from_static("application/json"));
        let unanswered = |cause, why: String, fix: &str| {
            CallFailure::new(cause, format!("The {purpose} at {} {why}", shown(url)), fix)
        };
        const UNREACHED: &str = "Check that the provider is up, and that this address is right.";
        let sent =
            tokio::time::timeout(WAIT_TIMEOUT, self.send(method.clone(), url, headers, body)).await;
        let may_have_arrived = match &sent {
            Ok(Err(GuardError::Net(error))) => error.fault == Fault::Broken,
            Ok(Err(_)) => false,
            Ok(Ok(_)) | Err(_) => true,
        };
        let answer = match sent {
            Ok(Ok(Some(answer))) => Ok(answer),
            Ok(Ok(None)) => {
                Err(unanswered(Cause::Unauthorized, "got more than 1 MiB".into(), UNREACHED))
            }
            Ok(Err(GuardError::Net(error))) => {
                Err(unanswered(Cause::Transient, format!("got no answer ({error})"), UNREACHED))
            }
            Ok(Err(refusal)) => Err(unanswered(
                Cause::Checker,
                format!("was not sent. {refusal}"),
                "On a server only its operator can allow it, with `serve --allow-net HOST`.",
            )),
            Err(_) => {
                let why = format!("got no answer in {}", words::duration(WAIT_TIMEOUT));
                Err(unanswered(Cause::TimedOut, why, UNREACHED))
            }
        };
        // A success may hold tokens, which the redactor has not heard of yet.
        let excerpt = match &answer {
            Ok(answer) if answer.status.is_success() => None,
            Ok(answer) => Some(&answer.text),
            Err(failure) => Some(&failure.message),
        };
        let status = answer.as_ref().ok().map(|answer| answer.status.as_u16());
        self.record(purpose, method.as_str(), url, status, excerpt.map(String::as_str), started);
        answer.map_err(|failure| RequestError { failure, may_have_arrived })
    }

    pub(super) fn record(
        &self,
        purpose: &str,
        method: &str,
        url: &Url,
        status: Option<u16>,
        excerpt: Option<&str>,
        started: Instant,
    ) {
        let mut exchanges = lock(&self.exchanges);
        if exchanges.len() < MAX_EXCHANGES {
            exchanges.push(Exchange {
                purpose: purpose.to_owned(),
                method: method.to_owned(),
                url: shown(url),
                status,
                duration_ms: words::millis(started.elapsed()),
                excerpt: excerpt.map(|text| self.redactor.excerpt(text, EXCERPT_CHARACTERS)),
            });
        }
    }

    async fn send(
        &self,
        method: Method,
        url: &Url,
        headers: HeaderMap,
        body: Option<String>,
    ) -> std::result::Result<Option<ProviderResponse>, GuardError> {
        let body = body.map(String::into_bytes);
        let response = match &self.guard {
            Some(guard) => guard.send(method, url, headers, body).await?,
            None => self.client(url)?.send(method, url, headers, body).await?,
        };
        let status = response.status();
        let redirect = toolvouch_net::redirect_target(&response);
        Ok(toolvouch_net::read_body(response, MIB).await?.map(|body| ProviderResponse {
            status,
            json: json::parse(&body).unwrap_or_default(),
            text: String::from_utf8_lossy(&body).into_owned(),
            redirect,
        }))
    }

    fn client(&self, url: &Url) -> std::result::Result<HttpClient, toolvouch_net::NetError> {
        let mut clients = lock(&self.clients);
        if let Some(client) = clients.get(&url.origin()) {
            return Ok(client.clone());
        }
        let client =
            HttpClient::new(url, self.roots.as_deref().map(str::as_bytes)).map_err(|error| {
                toolvouch_net::NetError { fault: Fault::Handshake, detail: error.to_string() }
            })?;
        clients.insert(url.origin(), client.clone());
        Ok(client)
    }
}

/// Without credentials and query.
pub(super) fn shown(url: &Url) -> String {
    let whole = format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPath]);
    whole.chars().take(500).collect()
}
